/** What each tool does to the marks while a pointer is down. */

import { tenths } from "./marks.js";

/** @import {Label, Mark, Point, Size, Stroke} from "./marks.js" */
/**
 * @typedef {object} Drag
 * @property {Mark[]} marks As they would be if the pointer were lifted now.
 * @property {(point: Point) => void} move
 */

/** @satisfies {Record<string, {label: Label, shape: "click" | "box" | "path"}>} */
export const TOOLS = {
  subjectClick: { label: "subject", shape: "click" },
  backgroundClick: { label: "background", shape: "click" },
  box: { label: "subject", shape: "box" },
  subjectBrush: { label: "subject", shape: "path" },
  backgroundBrush: { label: "background", shape: "path" },
  unknownBrush: { label: "unknown", shape: "path" },
  eraser: { label: "erase", shape: "path" },
};
/** @typedef {keyof typeof TOOLS} ToolName */

/** @type {Record<Label, Label>} */
export const OPPOSITE = {
  subject: "background",
  background: "subject",
  unknown: "erase",
  erase: "erase",
};

/** The size of a click's badge, in stage units. */
export const BADGE_RADIUS = 8;

/**
 * @param {Mark} mark
 * @param {Point} point
 * @param {number} reach
 */
export function isClickNear(mark, { x, y }, reach) {
  return "click" in mark && Math.hypot(mark.click[0] - x, mark.click[1] - y) <= reach;
}

/**
 * Add a click. On an existing one, a drag moves it and a plain click removes it.
 * @param {Mark[]} marks
 * @param {Label} label
 * @param {Point} start
 * @param {Size} size
 * @param {number} scale Stage units for each pixel.
 * @returns {Drag}
 */
export function dragClick(marks, label, start, size, scale) {
  const held = marks.findLast((mark) => isClickNear(mark, start, (BADGE_RADIUS + 2) / scale));
  const others = marks.filter((mark) => mark !== held);
  const middle = (/** @type {number} */ value, /** @type {number} */ side) =>
    Math.min(Math.max(Math.floor(value), 0), side - 1) + 0.5;
  const placed = (/** @type {Point} */ { x, y }) => [
    ...others,
    { label, ...held, click: [middle(x, size.width), middle(y, size.height)] },
  ];
  const isInside = start.x >= 0 && start.y >= 0 && start.x < size.width && start.y < size.height;
  let hasMoved = false;
  return {
    marks: held || !isInside ? others : placed(start),
    move(point) {
      hasMoved ||= Math.hypot(point.x - start.x, point.y - start.y) * scale > 3;
      if (hasMoved && (held || isInside)) this.marks = placed(point);
    },
  };
}

/**
 * Drag out a box. A plain click inside one removes it.
 * @param {Mark[]} marks
 * @param {Point} start
 * @param {Size} size
 * @param {number} scale Stage units for each pixel.
 * @returns {Drag}
 */
export function dragBox(marks, start, size, scale) {
  const { x, y } = start;
  const held = marks.findLast(
    (mark) =>
      "box" in mark && x >= mark.box[0] && y >= mark.box[1] && x <= mark.box[2] && y <= mark.box[3],
  );
  const span = (/** @type {number[]} */ ends, /** @type {number} */ side) =>
    ends.map((end) => Math.min(Math.max(Math.round(end), 0), side)).sort((a, b) => a - b);
  return {
    marks: marks.filter((mark) => mark !== held),
    move(point) {
      if (Math.hypot(point.x - x, point.y - y) * scale <= 3) return;
      const [left, right] = span([x, point.x], size.width);
      const [top, bottom] = span([y, point.y], size.height);
      const isThin = Math.min(right - left, bottom - top) * scale <= 3;
      this.marks = isThin
        ? marks
        : [...marks, { label: "subject", box: [left, top, right, bottom] }];
    },
  };
}

/**
 * Paint a stroke. It takes away the clicks that it covers, since it would hide them.
 * @param {Mark[]} marks
 * @param {Label} label
 * @param {Point} start
 * @param {number} radius In pixels.
 * @param {number} scale Stage units for each pixel.
 * @returns {Drag}
 */
export function dragStroke(marks, label, start, radius, scale) {
  /** @type {Stroke} */
  const stroke = { label, radius: Math.max(tenths(radius), 0.8), path: [] };
  const hasEffect = label !== "erase" || marks.some((mark) => "path" in mark);
  const spacing = Math.max(1.5 / scale, radius / 6, 0.5);
  /** @type {Point | undefined} */
  let last;
  /** @type {Drag} */
  const drag = {
    marks: hasEffect ? [...marks, stroke] : marks,
    move(point) {
      if (last && Math.hypot(point.x - last.x, point.y - last.y) < spacing) return;
      const from = last ?? point;
      last = point;
      stroke.path.push(tenths(point.x), tenths(point.y));
      this.marks = this.marks.filter(
        (mark) =>
          !("click" in mark) || !isClickNear(mark, nearest(mark.click, from, point), radius),
      );
    },
  };
  drag.move(start);
  return drag;
}

/**
 * The point of a segment that is nearest to (x, y).
 * @param {number[]} place
 * @param {Point} from
 * @param {Point} to
 */
function nearest([x, y], from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return { x: from.x + share * dx, y: from.y + share * dy };
}
