/** Shows an editor's state: its stage, buttons, frame slider and status line. */

import { isSpaceDown } from "./keys.js";
import { frameOf } from "./marks.js";
import { Painter } from "./painter.js";
import { showStatus } from "./status.js";
import { TOOLS } from "./tools.js";

/** @import {Editor} from "./editor.js" */
/** @import {ViewName} from "./painter.js" */
/** @import {ToolName} from "./tools.js" */

export class Display {
  #isDrawDue = false;
  #editor;
  #painter;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#painter = new Painter(editor.viewport);
    editor.controls.stage.append(this.#painter.canvas);
  }

  /** Calls before the screen's next frame collapse into one. */
  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      this.#draw();
    });
  }

  #draw() {
    const { live, viewport, slider, marking } = this.#editor;
    if (live.backdrop && viewport.side !== live.side) {
      live.side = viewport.side;
      this.#editor.sync();
    }
    slider.show(live.frame, live.backdrop?.frames ?? 1, marking.stored?.map(frameOf) ?? []);
    this.#drawStage();
    this.#showButtons();
    showStatus(this.#editor);
  }

  #drawStage() {
    const { controls, live, marking } = this.#editor;
    const { backdrop, incoming, matte, rough } = live;
    const isMarking = controls.shown.checked && !isSpaceDown();
    this.#painter.draw({
      backdrop,
      matte,
      rough,
      ...(controls.shown.checked ? { incoming, marks: marking.visible } : { marks: [] }),
      brush: isMarking ? marking.brush : undefined,
      view: /** @type {ViewName} */ (controls.view.value),
    });
    const cursor = isMarking && marking.isOnClick ? "move" : "mark";
    controls.stage.dataset.cursor = !backdrop ? "" : controls.shown.checked ? cursor : "pan";
    controls.stage.dataset.frame = String(backdrop?.frame ?? "");
  }

  #showButtons() {
    const { controls, marks, marking, viewport } = this.#editor;
    const { buttons, size } = controls;
    for (const name of /** @type {ToolName[]} */ (Object.keys(TOOLS))) {
      buttons[name].ariaPressed = String(name === marking.tool);
    }
    buttons.undo.disabled = !marks.canUndo;
    buttons.redo.disabled = !marks.canRedo;
    buttons.clear.disabled = !marks.text;
    buttons.fit.disabled = viewport.zoom === 1;
    size.disabled = TOOLS[marking.tool].shape !== "path";
  }
}
