/** Turns the pointer's work on the stage into marks, on the frame that is on show. */

import { frameOf, withFrame } from "./marks.js";
import {
  BADGE_RADIUS,
  dragBox,
  dragClick,
  dragStroke,
  isClickNear,
  OPPOSITE,
  TOOLS,
} from "./tools.js";

/** @import {Mark, Marks, Point} from "./marks.js" */
/** @import {Drag, ToolName} from "./tools.js" */
/** @import {Viewport} from "./viewport.js" */

/** A second click this soon and this near is half of a double click. */
const DOUBLE_CLICK = { milliseconds: 400, reach: 5 };

/** Points and the brush are in stage units, so that zooming in makes the brush finer. */
export class Marking {
  /** @type {Point | undefined} */ #pointer;
  /** @type {Drag | undefined} */ #drag;
  #lastClick = { x: 0, y: 0, time: -Infinity };
  #frame = 0;
  #marks;
  #viewport;
  #brushRadius;

  /**
   * @param {Marks} marks
   * @param {Viewport} viewport
   * @param {ToolName} tool
   * @param {() => number} brushRadius
   */
  constructor(marks, viewport, tool, brushRadius) {
    this.#marks = marks;
    this.#viewport = viewport;
    this.#brushRadius = brushRadius;
    this.tool = tool;
  }

  /** @param {number} frame The one on show, which lags behind the slider. */
  showFrame(frame) {
    if (frame !== this.#frame) this.#drag = undefined;
    this.#frame = frame;
  }

  /** @returns {Mark[] | undefined} Those of all frames, if they can be read. */
  get stored() {
    try {
      return this.#marks.on(this.#viewport.picture);
    } catch {
      return undefined;
    }
  }

  /** This frame's marks, with the one that is being made. */
  get visible() {
    return this.#drag?.marks ?? this.#onFrame ?? [];
  }

  get #onFrame() {
    return this.stored?.filter((mark) => frameOf(mark) === this.#frame);
  }

  get brush() {
    if (!this.#pointer || TOOLS[this.tool].shape !== "path") return undefined;
    return { ...this.#pointer, radius: this.#brushRadius() };
  }

  /** Whether a drag from here would move a click. */
  get isOnClick() {
    if (!this.#pointer || TOOLS[this.tool].shape !== "click") return false;
    const place = this.#viewport.onPicture(this.#pointer);
    const reach = BADGE_RADIUS / this.#viewport.scale;
    return this.visible.some((mark) => isClickNear(mark, place, reach));
  }

  /**
   * @param {Point} point
   * @param {"plain" | "opposite" | "erase"} how
   * @param {number} time
   */
  begin(point, how, time) {
    const marks = this.#onFrame;
    if (!marks) return;
    const tool = TOOLS[how === "erase" ? "eraser" : this.tool];
    const label = how === "opposite" ? OPPOSITE[tool.label] : tool.label;
    const { scale, picture } = this.#viewport;
    const start = this.#viewport.onPicture(point);
    if (tool.shape === "path") {
      this.#drag = dragStroke(marks, label, start, this.#brushRadius() / scale, scale);
    } else if (tool.shape === "box") {
      this.#drag = dragBox(marks, start, picture, scale);
    } else {
      this.#drag = dragClick(marks, label, start, picture, scale);
      if (this.#isSecondClick(point, time)) this.#drag.marks = marks; // it may still move the mark
    }
  }

  /** @param {Point | undefined} point */
  point(point) {
    this.#pointer = point;
    if (point) this.#drag?.move(this.#viewport.onPicture(point));
  }

  /** End the drag, if there is one, and return all the marks as it would leave them. */
  end() {
    const drag = this.#drag;
    this.#drag = undefined;
    return drag && withFrame(this.stored ?? [], this.#frame, drag.marks);
  }

  /**
   * @param {Point} point
   * @param {number} now
   */
  #isSecondClick(point, now) {
    const { x, y, time } = this.#lastClick;
    this.#lastClick = { ...point, time: now };
    return (
      now - time < DOUBLE_CLICK.milliseconds &&
      Math.hypot(point.x - x, point.y - y) < DOUBLE_CLICK.reach
    );
  }
}
