/** Turns mouse, pen and touch input on the stage into drags, pans and zooms. */

/** @import {Point} from "./marks.js" */
/** @import {Viewport} from "./viewport.js" */
/**
 * @typedef {object} Listener Points are on the stage.
 * @property {() => boolean} isPanning Whether a plain drag moves the picture.
 * @property {(point: Point, how: "plain" | "opposite" | "erase", time: number) => void} begin
 * @property {(point: Point | undefined) => void} point Undefined when the pointer leaves.
 * @property {(keep: boolean) => void} end
 * @property {() => void} changed Called after each of the above, and after a pan or a zoom.
 */

const MIDDLE = 1;
const RIGHT = 2;
const PEN_ERASER = 5;
const EVENTS = "pointerdown pointermove pointerup pointercancel wheel contextmenu dblclick";

/** @type {WeakMap<EventTarget, Record<string, (event: any) => void>>} */
const stages = new WeakMap();

// Nodes 2.0 takes the wheel and the middle button on their way down, so these must come before it.
for (const type of EVENTS.split(" ")) {
  addEventListener(type, (event) => event.target && stages.get(event.target)?.[type](event), {
    capture: true,
    passive: false,
  });
}

/**
 * @param {HTMLElement} stage
 * @param {Viewport} viewport
 * @param {Listener} listener
 */
export function watchGestures(stage, viewport, listener) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let isMoving = false;
  let isPenDown = false;

  const onDown = (/** @type {PointerEvent} */ event) => {
    // Not preventDefault: that would hide the edit from ComfyUI's change tracker.
    event.stopPropagation();
    if (event.button === MIDDLE) event.preventDefault(); // the browser's own scrolling
    if (isPenDown) return; // a palm
    isPenDown = event.pointerType === "pen";
    stage.setPointerCapture(event.pointerId);
    const point = viewport.onStage(event);
    pointers.set(event.pointerId, point);
    isMoving = pointers.size > 1 || event.button === MIDDLE || listener.isPanning();
    const how = event.button === RIGHT || event.altKey ? "opposite" : "plain";
    if (isMoving) listener.end(false);
    else listener.begin(point, event.button === PEN_ERASER ? "erase" : how, event.timeStamp);
    listener.changed();
  };

  const onMove = (/** @type {PointerEvent} */ event) => {
    const isOurs = pointers.has(event.pointerId);
    if (isOurs) event.stopPropagation();
    if (isOurs && isMoving) {
      const before = grip([...pointers.values()]);
      pointers.set(event.pointerId, viewport.onStage(event));
      const after = grip([...pointers.values()]);
      viewport.move(before.middle, after.middle, after.spread / before.spread);
      listener.changed();
    } else if (isOurs || !pointers.size) {
      if (isOurs) pointers.set(event.pointerId, viewport.onStage(event));
      const steps = event.getCoalescedEvents?.() ?? [];
      for (const step of steps.length ? steps : [event]) listener.point(viewport.onStage(step));
      listener.changed();
    }
  };

  const lift = (/** @type {PointerEvent} */ event) => {
    if (!pointers.delete(event.pointerId)) return;
    event.stopPropagation();
    isPenDown = false;
    listener.end(event.type === "pointerup");
    listener.changed();
  };

  const onWheel = (/** @type {WheelEvent} */ event) => {
    swallow(event);
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const point = viewport.onStage(event);
    // A trackpad's pinch arrives as small steps with Ctrl held.
    const steps = event.ctrlKey && Math.abs(pixels) < 50 ? pixels * 5 : pixels;
    viewport.move(point, point, Math.exp(-steps / 500));
    listener.changed();
  };

  const swallow = (/** @type {Event} */ event) => {
    event.preventDefault();
    event.stopPropagation();
  };

  stages.set(stage, {
    pointerdown: onDown,
    pointermove: onMove,
    pointerup: lift,
    pointercancel: lift,
    wheel: onWheel,
    contextmenu: swallow,
    dblclick: swallow,
  });
  stage.addEventListener("pointerleave", () => {
    listener.point(undefined);
    listener.changed();
  });
}

/**
 * The middle of the one or two fingers that hold the picture, and the distance between them.
 * @param {Point[]} points
 */
function grip([first, second = first]) {
  return {
    middle: { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 },
    spread: Math.hypot(first.x - second.x, first.y - second.y) || 1,
  };
}
