/** The frame slider, with a tick for each frame that has marks. */

import { element } from "./controls.js";

export class FrameSlider {
  #range = element("input", {
    type: "range",
    min: "0",
    value: "0",
    title: "Frame (← and →). Page Up and Page Down go to marked frames",
    ariaLabel: "Frame",
  });
  #ticks = element("div", { className: "fgi-ticks" });
  #number = element("span", {});
  element = element(
    "div",
    { className: "fgi-frames", hidden: true },
    element("div", {}, this.#ticks, this.#range),
    this.#number,
  );
  /** @type {number[]} */ #marked = [];
  #drawn = "";
  #go;

  /** @param {(frame: number) => void} go */
  constructor(go) {
    this.#go = go;
    this.#range.oninput = () => go(this.#range.valueAsNumber);
  }

  /**
   * @param {number} frame
   * @param {number} count
   * @param {number[]} marked
   */
  show(frame, count, marked) {
    const last = count - 1;
    this.element.hidden = count < 2;
    this.#range.max = String(last);
    this.#range.valueAsNumber = frame;
    this.#number.textContent = `${frame} / ${last}`;
    this.#number.style.width = `${2 * String(last).length + 3}ch`;
    this.#marked = [...new Set(marked)].filter((n) => n < count).sort((a, b) => a - b);
    if (this.#drawn === (this.#drawn = `${count} ${this.#marked}`)) return;
    const ticks = this.#marked.map((n) => {
      const title = `Marked frame ${n}`;
      const tick = element("button", { title, ariaLabel: title, onclick: () => this.#go(n) });
      tick.style.left = `${(100 * n) / last}%`;
      return tick;
    });
    this.#ticks.replaceChildren(...ticks);
  }

  get keyActions() {
    const step = (/** @type {number} */ by) => () => {
      this.#range.stepUp(by);
      this.#go(this.#range.valueAsNumber);
    };
    const jump = (/** @type {number} */ way) => () => {
      const ahead = this.#marked.filter((n) => (n - this.#range.valueAsNumber) * way > 0);
      if (ahead.length) this.#go(way > 0 ? ahead[0] : ahead[ahead.length - 1]);
    };
    return { arrowleft: step(-1), arrowright: step(1), pageup: jump(-1), pagedown: jump(1) };
  }
}
