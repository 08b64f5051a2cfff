/** What each key does in an editor. */

import { BUTTONS } from "./controls.js";

/** @import {Command, Controls} from "./controls.js" */
/** @import {Viewport} from "./viewport.js" */

/**
 * @param {Controls} controls
 * @param {Viewport} viewport
 * @param {(command: Command) => void} run
 */
export function shortcuts({ size, view, live, shown, stage }, viewport, run) {
  const zoom = (/** @type {number} */ factor) => () => {
    const middle = { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
    viewport.move(middle, middle, factor);
  };
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "ctrl+shift+z": () => run("redo"),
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
    actions[key.toLowerCase()] = () => run(/** @type {Command} */ (command));
  }
  return actions;
}
