/** Which part of the picture the stage shows. Stage units are CSS pixels at a graph zoom of 1. */

/** @import {Point, Size} from "./marks.js" */

const MOST_STAGE_PIXELS_PER_PIXEL = 32;

export class Viewport {
  /** @type {Size} */ picture = { width: 1, height: 1 };
  /** 1 shows the whole picture. */
  zoom = 1;
  /** The point in the middle of the stage, as shares of the picture's sides. */
  #centre = { x: 0.5, y: 0.5 };
  #stage;

  /** @param {HTMLElement} stage */
  constructor(stage) {
    this.#stage = stage;
  }

  /** Stage units for each pixel of the picture. */
  get scale() {
    const { clientWidth, clientHeight } = this.#stage;
    return (
      this.zoom * Math.min(clientWidth / this.picture.width, clientHeight / this.picture.height)
    );
  }

  /** Where the picture's top left corner is on the stage. */
  get origin() {
    return {
      x: this.#stage.clientWidth / 2 - this.#centre.x * this.picture.width * this.scale,
      y: this.#stage.clientHeight / 2 - this.#centre.y * this.picture.height * this.scale,
    };
  }

  /** Screen pixels for each stage unit, which is the graph's zoom. */
  get magnification() {
    return this.#stage.getBoundingClientRect().width / this.#stage.clientWidth || 1;
  }

  /** The picture's longer side on the screen, rounded up to a size that previews are made in. */
  get side() {
    const longer = Math.max(this.picture.width, this.picture.height);
    const shown = longer * Math.min(this.scale * this.magnification * devicePixelRatio, 1);
    return [512, 724, 1024, 1448, 2048, 2896].find((side) => side >= shown) ?? 4096;
  }

  /**
   * @param {{clientX: number, clientY: number}} event
   * @returns {Point}
   */
  onStage({ clientX, clientY }) {
    const { left, top } = this.#stage.getBoundingClientRect();
    return { x: (clientX - left) / this.magnification, y: (clientY - top) / this.magnification };
  }

  /** @param {Point} point On the stage. */
  onPicture({ x, y }) {
    const { origin, scale } = this;
    return { x: (x - origin.x) / scale, y: (y - origin.y) / scale };
  }

  /** @param {Size} picture One of another size is shown whole. */
  show(picture) {
    if (picture.width !== this.picture.width || picture.height !== this.picture.height) this.fit();
    this.picture = picture;
  }

  fit() {
    this.zoom = 1;
    this.#centre = { x: 0.5, y: 0.5 };
  }

  /**
   * Zoom by `factor`, and bring what was under `from` to `to`. Both are on the stage.
   * @param {Point} from
   * @param {Point} to
   */
  move(from, to, factor = 1) {
    const held = this.onPicture(from);
    const most = Math.max(1, (this.zoom * MOST_STAGE_PIXELS_PER_PIXEL) / this.scale);
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), most);
    const now = this.onPicture(to);
    // The further out, the less room to pan, so that zooming out ends centred.
    const room = 0.5 * (1 - 1 / this.zoom ** 2);
    const kept = (/** @type {number} */ share) => Math.min(Math.max(share, 0.5 - room), 0.5 + room);
    this.#centre = {
      x: kept(this.#centre.x + (held.x - now.x) / this.picture.width),
      y: kept(this.#centre.y + (held.y - now.y) / this.picture.height),
    };
  }
}
