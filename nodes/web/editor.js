/** The editor: it joins the controls, the marks, the stage and the live matte. */

import { BUTTONS, buildControls, element } from "./controls.js";
import { FrameSlider } from "./frames.js";
import { watchGestures } from "./gestures.js";
import { VIDEO } from "./graph.js";
import { isSpaceDown, watchKeys } from "./keys.js";
import { Live } from "./live.js";
import { changedFrames, frameOf, Marks, withFrame } from "./marks.js";
import { Painter } from "./painter.js";
import { frameHint, HINTS, showStatus, TOOL_HINTS } from "./status.js";
import {
  BADGE_RADIUS,
  dragBox,
  dragClick,
  dragStroke,
  isClickNear,
  OPPOSITE,
  TOOLS,
} from "./tools.js";
import { Viewport } from "./viewport.js";

/** @import {Command} from "./controls.js" */
/** @import {GraphNode} from "./host.js" */
/** @import {Mark, Point} from "./marks.js" */
/** @import {ViewName} from "./painter.js" */
/** @import {Drag, ToolName} from "./tools.js" */

/** A second click this soon and this near is half of a double click. */
const DOUBLE_CLICK = { milliseconds: 400, reach: 5 };

export class Editor {
  marks = new Marks();
  #controls = buildControls((command) => this.#run(command));
  #slider = new FrameSlider((frame) => this.#goTo(frame));
  #viewport = new Viewport(this.#controls.stage);
  #painter = new Painter(this.#viewport);
  /** What the node shows. The full window borrows its contents. */
  element = element("div", { className: "fgi-holder" }, this.#controls.root);
  #dialog = element("dialog", { className: "fgi-large" });
  /** @type {Drag | undefined} */ #drag;
  /** @type {Point | undefined} */ #pointer;
  #lastClick = { x: 0, y: 0, time: -Infinity };
  /** The one on show, which lags behind the slider. Marks go on it. */
  #frame = 0;
  #notice = "";
  #isDrawDue = false;
  #tool;
  #edited;

  /**
   * @param {GraphNode} node
   * @param {ToolName} tool
   * @param {() => void} edited Called when the workflow has changed.
   */
  constructor(node, tool, edited) {
    this.node = node;
    this.#tool = tool;
    this.#edited = edited;
    this.live = new Live(node, () => this.#onLive());
    const { root, stage, size, view, live, shown, cancel } = this.#controls;
    stage.append(this.#painter.canvas);
    stage.after(this.#slider.element);
    size.value = "12";
    size.oninput = view.oninput = shown.oninput = () => this.redraw();
    cancel.onclick = () => this.live.cancel();
    live.onchange = () => this.#switchLive(live.checked);
    this.#dialog.onclose = () => this.#closeLarge();

    watchGestures(stage, this.#viewport, {
      isPanning: () => this.#isPanning,
      begin: (point, how, time) => this.#begin(point, how, time),
      point: (point) => this.#point(point),
      end: (keep) => this.#end(keep),
      viewChanged: () => this.redraw(),
    });
    root.addEventListener("pointerenter", () => this.#wake());
    root.addEventListener("pointerdown", (event) => event.stopPropagation());
    watchKeys(this.#controls, this.#keyActions(), () => this.redraw());
    new ResizeObserver(() => this.sync()).observe(stage);
  }

  /** Show what the node now holds, after it was loaded or its graph changed. */
  sync() {
    this.live.wantsMatte = this.#controls.live.checked = this.node.properties.liveMatte !== false;
    if (this.#controls.stage.clientWidth) void this.live.refresh();
    this.redraw();
  }

  #onLive() {
    const { backdrop } = this.live;
    const { picture } = this.#viewport;
    if (backdrop) {
      if (backdrop.width !== picture.width || backdrop.height !== picture.height)
        this.#viewport.fit();
      this.#viewport.picture = backdrop;
      this.live.side = this.#viewport.side;
      this.marks.show(backdrop.likeness);
      if (backdrop.frame !== this.#frame) this.#drag = undefined;
      this.#frame = backdrop.frame;
    }
    this.redraw();
  }

  /** @param {number} frame */
  #goTo(frame) {
    this.live.goTo(frame);
    this.#wake();
  }

  close() {
    this.#dialog.close();
  }

  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      this.#draw();
    });
  }

  #draw() {
    const { stage, view, shown } = this.#controls;
    const { backdrop, incoming, matte, rough } = this.live;
    if (backdrop && this.#viewport.side !== this.live.side) {
      this.live.side = this.#viewport.side;
      this.sync();
    }
    const stored = this.#stored();
    const marks = (shown.checked && (this.#drag?.marks ?? this.#onFrame(stored))) || [];
    this.#slider.show(this.live.frame, backdrop?.frames ?? 1, stored?.map(frameOf) ?? []);
    const { shape } = TOOLS[this.#tool];
    const pointer = this.#isPanning ? undefined : this.#pointer;
    this.#painter.draw({
      backdrop,
      incoming: shown.checked ? incoming : undefined,
      matte,
      rough,
      marks,
      brush: pointer && shape === "path" ? { ...pointer, radius: this.#brushRadius } : undefined,
      view: /** @type {ViewName} */ (view.value),
    });

    const reach = BADGE_RADIUS / this.#viewport.scale;
    const isOnMark =
      pointer && marks.some((mark) => isClickNear(mark, this.#viewport.onPicture(pointer), reach));
    const cursor = shape === "click" && isOnMark ? "move" : "mark";
    stage.dataset.cursor = !backdrop ? "" : shown.checked ? cursor : "pan";
    stage.dataset.frame = String(backdrop?.frame ?? "");
    this.#showButtons();
    this.#showStatus(stored);
  }

  #showButtons() {
    const { buttons, size } = this.#controls;
    for (const name of /** @type {ToolName[]} */ (Object.keys(TOOLS))) {
      buttons[name].ariaPressed = String(name === this.#tool);
    }
    buttons.undo.disabled = !this.marks.canUndo;
    buttons.redo.disabled = !this.marks.canRedo;
    buttons.clear.disabled = !this.marks.text;
    buttons.fit.disabled = this.#viewport.zoom === 1;
    buttons.large.ariaPressed = String(this.#dialog.open);
    size.disabled = TOOLS[this.#tool].shape !== "path";
  }

  /** @param {Mark[] | undefined} stored */
  #showStatus(stored) {
    const hasUnusedBox =
      this.node.comfyClass !== VIDEO &&
      stored?.some((mark) => "box" in mark) &&
      !this.node.isOutputConnected(this.node.findOutputSlot("bboxes"));
    const trouble = this.#notice || this.live.problem || (hasUnusedBox ? HINTS.unusedBox : "");
    const isElsewhere = Boolean(stored?.length) && !this.#onFrame(stored)?.length;
    const hint = this.marks.areSetAside
      ? HINTS.setAside
      : (frameHint(this.live, this.node.comfyClass === VIDEO, isElsewhere) ??
        TOOL_HINTS[this.#tool]);
    showStatus(this.#controls, this.live, stored ? trouble : HINTS.unreadable, hint);
  }

  /** Marks that cannot be seen cannot be made either. */
  get #isPanning() {
    return isSpaceDown() || !this.#controls.shown.checked;
  }

  /** In stage units, so that zooming in makes the brush finer. */
  get #brushRadius() {
    return this.#controls.size.valueAsNumber / 2;
  }

  /** @returns {Mark[] | undefined} */
  #stored() {
    try {
      return this.marks.on(this.#viewport.picture);
    } catch {
      return undefined;
    }
  }

  /** @param {Mark[] | undefined} marks */
  #onFrame(marks) {
    return marks?.filter((mark) => frameOf(mark) === this.#frame);
  }

  #wake() {
    this.live.isAwake = true;
    this.sync();
  }

  /**
   * @param {Point} point
   * @param {"plain" | "opposite" | "erase"} how
   * @param {number} time
   */
  #begin(point, how, time) {
    const marks = this.#onFrame(this.#stored());
    if (!this.live.backdrop || !marks) return;
    const tool = TOOLS[how === "erase" ? "eraser" : this.#tool];
    const label = how === "opposite" ? OPPOSITE[tool.label] : tool.label;
    const { scale, picture } = this.#viewport;
    const start = this.#viewport.onPicture(point);
    if (tool.shape === "path") {
      this.#drag = dragStroke(marks, label, start, this.#brushRadius / scale, scale);
    } else if (tool.shape === "box") {
      this.#drag = dragBox(marks, start, picture, scale);
    } else {
      this.#drag = dragClick(marks, label, start, picture, scale);
      if (this.#isSecondClick(point, time)) this.#drag.marks = marks; // it may still move the mark
    }
    this.redraw();
  }

  /**
   * @param {Point} point
   * @param {number} now
   */
  #isSecondClick(point, now) {
    const { x, y, time } = this.#lastClick;
    this.#lastClick = { ...point, time: now };
    return (
      this.#lastClick.time - time < DOUBLE_CLICK.milliseconds &&
      Math.hypot(point.x - x, point.y - y) < DOUBLE_CLICK.reach
    );
  }

  /** @param {Point | undefined} point */
  #point(point) {
    this.#pointer = point;
    if (point) this.#drag?.move(this.#viewport.onPicture(point));
    this.redraw();
  }

  /** @param {boolean} keep */
  #end(keep) {
    if (this.#drag && keep) {
      const marks = withFrame(this.#stored() ?? [], this.#frame, this.#drag.marks);
      const fits = this.marks.set(marks, this.#viewport.picture);
      this.#afterEdit(fits ? "" : HINTS.tooMany);
    }
    this.#drag = undefined;
    this.redraw();
  }

  #afterEdit(notice = "") {
    this.#notice = notice;
    this.#edited();
    this.live.noteRequest(true);
    this.sync();
  }

  /** @param {boolean} isOn */
  #switchLive(isOn) {
    this.node.properties.liveMatte = isOn;
    this.#afterEdit();
  }

  /** @param {Command} command */
  #run(command) {
    if (command === "undo" || command === "redo" || command === "clear") {
      const before = this.#stored() ?? [];
      this.marks[command]();
      // An undo on a frame that is not on show would seem to do nothing.
      const changed = changedFrames(before, this.#stored() ?? []);
      if (changed.length === 1 && command !== "clear") this.live.goTo(changed[0]);
      this.#afterEdit();
    } else if (command === "fit") {
      this.#viewport.fit();
    } else if (command !== "large") {
      this.#tool = command;
      this.#controls.shown.checked = true;
    } else if (this.#dialog.open) {
      this.close();
    } else {
      this.#dialog.append(this.#controls.root);
      document.body.append(this.#dialog);
      this.#dialog.showModal();
      this.#controls.keys.focus();
    }
    this.redraw();
  }

  #closeLarge() {
    this.element.append(this.#controls.root);
    this.#dialog.remove();
    this.#controls.keys.focus({ preventScroll: true });
    this.redraw();
  }

  #keyActions() {
    const { size, view, live, shown, stage } = this.#controls;
    const zoom = (/** @type {number} */ factor) => () => {
      const middle = { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
      this.#viewport.move(middle, middle, factor);
    };
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ...this.#slider.keyActions,
      "ctrl+shift+z": () => this.#run("redo"),
      "[": () => size.stepDown(3),
      "]": () => size.stepUp(3),
      "+": zoom(1.5),
      "=": zoom(1.5),
      "-": zoom(1 / 1.5),
      v: () => (view.selectedIndex = (view.selectedIndex + 1) % view.length),
      l: () => live.click(),
      m: () => shown.click(),
    };
    for (const [command, [, key]] of Object.entries(BUTTONS)) {
      actions[key.toLowerCase()] = () => this.#run(/** @type {Command} */ (command));
    }
    return actions;
  }
}
