/** The editor's elements: the toolbar above the stage, and the view bar below it. */

import { VIEWS } from "./painter.js";

/** @typedef {keyof typeof BUTTONS} Command */
/** @typedef {ReturnType<typeof buildControls>} Controls */

const BRUSH = "M3 17c3 0 5-1 5-4M8 13l8-10M6 11l4 3";

/** Each button's name, key and icon. */
export const BUTTONS = {
  subjectClick: ["Subject click", "1", "M10 2a8 8 0 100 16 8 8 0 000-16M6 10h8M10 6v8"],
  backgroundClick: ["Background click", "2", "M3 3h14v14H3zM6 10h8"],
  box: ["Box", "B", "M3 6V3h3M9 3h2M14 3h3v3M17 9v2M17 14v3h-3M11 17H9M6 17H3v-3M3 11V9"],
  subjectBrush: ["Subject brush", "3", `${BRUSH}M13 15h6M16 12v6`],
  backgroundBrush: ["Background brush", "4", `${BRUSH}M13 15h6`],
  unknownBrush: [
    "Unknown brush",
    "5",
    `${BRUSH}M14 12c0-3 4.5-3 4.5 0 0 1.5-2.2 1.5-2.2 3.5M16.3 18v.1`,
  ],
  eraser: ["Eraser", "E", "M8 17l-5-5 9-9 6 6-8 8zM7 8l6 6M8 17h10"],
  undo: ["Undo", "Ctrl+Z", "M7 4L3 8l4 4M3 8h9a4.5 4.5 0 010 9H8"],
  redo: ["Redo", "Ctrl+Y", "M13 4l4 4-4 4M17 8H8a4.5 4.5 0 000 9h4"],
  clear: ["Clear all marks", "Delete", "M3 5h14M8 5V3h4v2M5 5l1 12h8l1-12"],
  fit: ["Show the whole picture", "0", "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M7 7h6v6H7z"],
  large: ["Full window", "F", "M12 3h5v5M8 17H3v-5M17 3l-6 6M3 17l6-6"],
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {Command} command
 * @param {(command: Command) => void} run
 */
function button(command, run) {
  const [name, key, outline] = BUTTONS[command];
  const [icon, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  icon.setAttribute("viewBox", "0 0 20 20");
  path.setAttribute("d", outline);
  icon.append(path);
  const title = `${name} (${key})`;
  return element(
    "button",
    { className: command, title, ariaLabel: name, onclick: () => run(command) },
    icon,
  );
}

/** @param {(command: Command) => void} run */
export function buildControls(run) {
  const commands = /** @type {Command[]} */ (Object.keys(BUTTONS));
  const buttons = /** @type {Record<Command, HTMLButtonElement>} */ (
    Object.fromEntries(commands.map((command) => [command, button(command, run)]))
  );
  const size = element("input", {
    type: "range",
    min: "2",
    max: "80",
    value: "12",
    title: "Brush size ([ and ])",
    ariaLabel: "Brush size",
  });
  const options = Object.entries(VIEWS).map(([value, name]) => element("option", { value }, name));
  const view = element("select", { title: "View (V)", ariaLabel: "View" }, ...options);
  const live = element("input", { type: "checkbox", checked: true });
  const shown = element("input", { type: "checkbox", checked: true });
  const status = element("span", { role: "status" });
  const cancel = element("button", { hidden: true }, "Cancel");
  const keys = element("input", { className: "fgi-keys", type: "button", ariaLabel: "Picture" });
  const stage = element("div", { className: "fgi-stage" }, keys);
  const pick = (/** @type {number} */ from, /** @type {number} */ to) =>
    commands.slice(from, to).map((c) => buttons[c]);
  const root = element(
    "div",
    { className: "fgi-editor", title: "" },
    element("div", { className: "fgi-bar" }, ...pick(0, 7), size, ...pick(7, 10)),
    stage,
    element(
      "div",
      { className: "fgi-bar" },
      view,
      element("label", { title: "Show the matte after each edit (L)" }, live, "Live matte"),
      element("label", { title: "Show the marks (M)" }, shown, "Marks"),
      ...pick(10, 12),
    ),
    element("div", { className: "fgi-status" }, element("div", {}, status, cancel)),
  );
  return { root, stage, buttons, size, view, live, shown, status, cancel, keys };
}
