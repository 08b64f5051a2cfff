/** The editor: it joins the controls, the marks, the stage and the live matte. */

import { buildControls, element } from "./controls.js";
import { Display } from "./display.js";
import { FrameSlider } from "./frames.js";
import { FullWindow } from "./full_window.js";
import { watchGestures } from "./gestures.js";
import { isSpaceDown, watchKeys } from "./keys.js";
import { Live } from "./live.js";
import { Marking } from "./marking.js";
import { changedFrames, Marks } from "./marks.js";
import { shortcuts } from "./shortcuts.js";
import { Viewport } from "./viewport.js";

/** @import {Command} from "./controls.js" */
/** @import {GraphNode} from "./host.js" */
/** @import {ToolName} from "./tools.js" */

export class Editor {
  marks = new Marks();
  controls = buildControls((command) => this.#run(command));
  slider = new FrameSlider((frame) => (this.live.goTo(frame), this.#wake()));
  viewport = new Viewport(this.controls.stage);
  /** What the node shows. The full window borrows its contents. */
  element = element("div", { className: "fgi-holder" }, this.controls.root);
  fullWindow = new FullWindow(this.controls, this.element);
  /** Whether the last edit was refused, for having too many points. */
  isFull = false;
  /** @type {Display} */ #display = new Display(this);
  #edited;

  /**
   * @param {GraphNode} node
   * @param {ToolName} tool
   * @param {() => void} edited Called when the workflow has changed.
   */
  constructor(node, tool, edited) {
    const { root, stage, size, view, live, shown, cancel } = this.controls;
    this.node = node;
    this.#edited = edited;
    this.live = new Live(node, () => this.#onLive());
    this.marking = new Marking(this.marks, this.viewport, tool, () => size.valueAsNumber / 2);
    stage.after(this.slider.element);
    size.oninput = view.oninput = shown.oninput = () => this.redraw();
    cancel.onclick = () => this.live.cancel();
    live.onchange = () => {
      node.properties.liveMatte = live.checked;
      this.#afterEdit();
    };
    watchGestures(stage, this.viewport, {
      isPanning: () => isSpaceDown() || !shown.checked, // marks that cannot be seen cannot be made
      begin: (point, how, time) => this.live.backdrop && this.marking.begin(point, how, time),
      point: (point) => this.marking.point(point),
      end: (keep) => this.#endDrag(keep),
      changed: () => this.redraw(),
    });
    root.addEventListener("pointerenter", () => this.#wake());
    root.addEventListener("pointerdown", (event) => event.stopPropagation());
    const actions = shortcuts(this.controls, this.viewport, (command) => this.#run(command));
    watchKeys(this.controls, { ...this.slider.keyActions, ...actions }, () => this.redraw());
    new ResizeObserver(() => this.sync()).observe(stage);
  }

  /** Show what the node now holds, after it was loaded or its graph changed. */
  sync() {
    this.live.wantsMatte = this.controls.live.checked = this.node.properties.liveMatte !== false;
    if (this.controls.stage.clientWidth) void this.live.refresh();
    this.redraw();
  }

  redraw() {
    this.#display.redraw();
  }

  #onLive() {
    const { backdrop } = this.live;
    if (backdrop) {
      this.viewport.show(backdrop);
      this.live.side = this.viewport.side;
      this.marks.show(backdrop.likeness);
      this.marking.showFrame(backdrop.frame);
    }
    this.redraw();
  }

  #wake() {
    this.live.isAwake = true;
    this.sync();
  }

  /** @param {boolean} keep */
  #endDrag(keep) {
    const marks = this.marking.end();
    if (marks && keep) this.#afterEdit(!this.marks.set(marks, this.viewport.picture));
  }

  #afterEdit(isFull = false) {
    this.isFull = isFull;
    this.#edited();
    this.live.noteRequest(true);
    this.sync();
  }

  /** @param {Command} command */
  #run(command) {
    if (command === "undo" || command === "redo" || command === "clear") {
      const before = this.marking.stored ?? [];
      this.marks[command]();
      // An undo on a frame that is not on show would seem to do nothing.
      const changed = changedFrames(before, this.marking.stored ?? []);
      if (changed.length === 1 && command !== "clear") this.live.goTo(changed[0]);
      this.#afterEdit();
    } else if (command === "fit") {
      this.viewport.fit();
    } else if (command === "large") {
      this.fullWindow.toggle();
    } else {
      this.marking.tool = command;
      this.controls.shown.checked = true;
    }
    this.redraw();
  }
}
