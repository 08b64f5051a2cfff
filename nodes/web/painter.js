/** Draws the stage: the picture or its matte, the incoming guidance, the marks and the brush. */

import { brush, checkerboard, drawBadge, drawStroke, newContext, outline } from "./brushes.js";

/** @import {Backdrop, Incoming, Matte} from "./live.js" */
/** @import {Label, Mark, Point} from "./marks.js" */
/** @import {Viewport} from "./viewport.js" */
/**
 * @typedef {object} Scene
 * @property {Backdrop} [backdrop]
 * @property {Incoming} [incoming]
 * @property {Matte} [matte]
 * @property {HTMLImageElement} [rough] Stands in for the matte in the overlay.
 * @property {ViewName} view
 * @property {Mark[]} marks
 * @property {Point & {radius: number}} [brush] In stage units.
 */

export const VIEWS = {
  overlay: "Overlay",
  checkerboard: "On checkerboard",
  black: "On black",
  white: "On white",
  matte: "Matte",
  picture: "Picture",
};
/** @typedef {keyof typeof VIEWS} ViewName */

const MOST_CANVAS_SIDE = 4096;
/** Neither black nor white, so that it shows on a background of either. */
const VEIL = "#352f6e";

export class Painter {
  #screen = newContext();
  #layer = newContext();
  #density = 1;
  #viewport;
  canvas = this.#screen.canvas;

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.#viewport = viewport;
  }

  /** @param {Scene} scene */
  draw({ backdrop, incoming, matte, rough, view, marks, brush }) {
    const { clientWidth, clientHeight } = this.canvas;
    if (!clientWidth || !clientHeight) return;
    const wanted = devicePixelRatio * this.#viewport.magnification;
    this.#density = Math.min(wanted, MOST_CANVAS_SIDE / Math.max(clientWidth, clientHeight));
    for (const { canvas } of [this.#screen, this.#layer]) {
      canvas.width = Math.ceil(clientWidth * this.#density);
      canvas.height = Math.ceil(clientHeight * this.#density);
    }
    if (!backdrop) return;
    if (!matte || view === "overlay" || view === "picture") {
      this.#stamp(1, () => this.#cover(backdrop.picture));
      const subject = rough?.complete ? rough : matte?.alpha;
      if (subject && view === "overlay")
        this.#stencil(0.68, "destination-out", subject, () => VEIL);
      if (incoming) this.#drawIncoming(incoming, matte ? 0.14 : 0.3);
    } else {
      this.#drawResult(matte, view);
    }
    this.#drawMarks(marks);
    if (brush) {
      this.#screen.setTransform(this.#density, 0, 0, this.#density, 0, 0);
      this.#screen.beginPath();
      this.#screen.arc(brush.x, brush.y, brush.radius, 0, 2 * Math.PI);
      outline(this.#screen);
    }
  }

  /**
   * @param {Matte} matte
   * @param {ViewName} view
   */
  #drawResult({ colour, alpha }, view) {
    const plain = view === "white" ? "#fff" : "#000";
    this.#stamp(1, (layer) =>
      this.#fill(view === "checkerboard" ? checkerboard(layer, this.#density) : plain),
    );
    this.#stamp(1, (layer) => {
      this.#cover(alpha);
      layer.globalCompositeOperation = "source-in";
      if (view !== "matte") this.#cover(colour);
    });
  }

  /**
   * @param {Incoming} incoming
   * @param {number} opacity
   */
  #drawIncoming(incoming, opacity) {
    for (const label of /** @type {const} */ (["subject", "background"])) {
      this.#stencil(opacity, "destination-in", incoming[label], () => this.#brush(label));
    }
  }

  /** @param {Mark[]} marks */
  #drawMarks(marks) {
    this.#stamp(0.6, (layer) => {
      /** @type {Partial<Record<Label, CanvasPattern>>} */
      const brushes = {};
      for (const mark of marks) {
        if ("path" in mark)
          drawStroke(layer, mark, (brushes[mark.label] ??= this.#brush(mark.label)));
      }
    });
    const { origin, scale } = this.#viewport;
    this.#screen.setTransform(this.#density, 0, 0, this.#density, 0, 0);
    for (const mark of marks) {
      if ("box" in mark) {
        const [left, top, right, bottom] = mark.box.map((value) => value * scale);
        this.#screen.beginPath();
        this.#screen.rect(origin.x + left, origin.y + top, right - left, bottom - top);
        outline(this.#screen);
      }
      if (!("click" in mark)) continue;
      const [x, y] = mark.click;
      drawBadge(this.#screen, mark.label, origin.x + x * scale, origin.y + y * scale);
    }
  }

  /** @param {Label} label */
  #brush(label) {
    return brush(this.#layer, label, this.#density);
  }

  /**
   * Tint the picture inside or outside a stencil.
   * @param {number} opacity
   * @param {"destination-in" | "destination-out"} side
   * @param {CanvasImageSource} stencil
   * @param {() => string | CanvasPattern} tint
   */
  #stencil(opacity, side, stencil, tint) {
    this.#stamp(opacity, (layer) => {
      this.#fill(tint());
      layer.globalCompositeOperation = side;
      this.#cover(stencil);
    });
  }

  /**
   * Draw on a clean layer, in pixels of the picture and clipped to it, and put that on the screen.
   * @param {number} opacity
   * @param {(layer: CanvasRenderingContext2D) => void} draw
   */
  #stamp(opacity, draw) {
    const { origin, scale, picture } = this.#viewport;
    const [layer, density] = [this.#layer, this.#density];
    layer.reset();
    layer.setTransform(
      scale * density,
      0,
      0,
      scale * density,
      origin.x * density,
      origin.y * density,
    );
    layer.rect(0, 0, picture.width, picture.height);
    layer.clip();
    // Close up, real pixels say more about an edge than a blur does.
    layer.imageSmoothingEnabled = scale * density < 4;
    layer.imageSmoothingQuality = "medium";
    draw(layer);
    this.#screen.resetTransform();
    this.#screen.globalAlpha = opacity;
    this.#screen.drawImage(layer.canvas, 0, 0);
    this.#screen.globalAlpha = 1;
  }

  /** @param {CanvasImageSource} image */
  #cover(image) {
    this.#layer.drawImage(image, 0, 0, this.#viewport.picture.width, this.#viewport.picture.height);
  }

  /** @param {string | CanvasPattern} style */
  #fill(style) {
    this.#layer.fillStyle = style;
    this.#layer.fillRect(0, 0, this.#viewport.picture.width, this.#viewport.picture.height);
  }
}
