/** Lends an editor's controls to a dialog that fills the window. */

import { element } from "./controls.js";

/** @import {Controls} from "./controls.js" */

export class FullWindow {
  #dialog = element("dialog", { className: "fgi-large" });
  #controls;

  /**
   * @param {Controls} controls
   * @param {HTMLElement} home Where they go back to.
   */
  constructor(controls, home) {
    this.#controls = controls;
    this.#dialog.onclose = () => this.#moveTo(home);
    controls.buttons.large.ariaPressed = "false";
  }

  toggle() {
    if (this.#dialog.open) return this.close();
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#moveTo(this.#dialog);
  }

  close() {
    this.#dialog.close();
  }

  /** @param {HTMLElement} parent */
  #moveTo(parent) {
    const { root, keys, buttons } = this.#controls;
    parent.append(root);
    if (parent !== this.#dialog) this.#dialog.remove();
    buttons.large.ariaPressed = String(parent === this.#dialog);
    keys.focus({ preventScroll: true });
  }
}
