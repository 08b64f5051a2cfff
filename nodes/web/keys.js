/**
 * Sharing the keyboard with ComfyUI. It leaves keys alone only while an input has the focus, so each
 * editor has a hidden one. That is of the type "button", under which nodes can still be copied.
 */

const TEXT_FIELDS =
  "textarea, [contenteditable], input:not([type=button], [type=checkbox], [type=range])";

export const isSpaceDown = () => document.body.hasAttribute("data-fgi-space");

/** @param {boolean} isDown */
const holdSpace = (isDown) => document.body.toggleAttribute("data-fgi-space", isDown);

/** Over a stage, Space pans its picture and not the graph, wherever the focus is. */
function onKeyDown(/** @type {KeyboardEvent} */ event) {
  const target = /** @type {Element} */ (event.target);
  if (event.key !== " " || target.matches(TEXT_FIELDS)) return;
  holdSpace(true);
  if (!document.querySelector(".fgi-stage:hover") && !target.matches(".fgi-keys")) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Nodes take no focus, so without this, Delete would go on clearing marks. */
function onPointerDown(/** @type {PointerEvent} */ event) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const editor = focused?.closest(".fgi-editor");
  if (editor && !editor.contains(/** @type {Node} */ (event.target))) focused?.blur();
}

addEventListener("keydown", onKeyDown, true);
addEventListener("keyup", (event) => event.key === " " && holdSpace(false), true);
addEventListener("blur", () => holdSpace(false));
addEventListener("pointerdown", onPointerDown, true);

/**
 * @param {{root: HTMLElement, keys: HTMLElement, view: HTMLElement}} controls
 * @param {Record<string, () => unknown>} actions By names like "v" and "ctrl+shift+z".
 * @param {() => void} acted
 */
export function watchKeys({ root, keys, view }, actions, acted) {
  // ComfyUI ignores the release of Space on an input, and would be left with its hand tool.
  const focus = () => isSpaceDown() || keys.focus({ preventScroll: true });
  root.addEventListener(
    "mouseup",
    (event) => view.contains(/** @type {Node} */ (event.target)) || focus(),
  );
  view.addEventListener("change", focus);
  root.addEventListener("keydown", (event) => {
    // From any other control, the Z that follows would undo in the graph as well.
    if (event.key === "Control" || event.key === "Meta") focus();
    // Escape leaves the full window, and not a subgraph too.
    if (event.key === "Escape" && root.closest("dialog")) event.stopPropagation();
    const modifiers =
      event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
    const action = actions[modifiers + event.key.toLowerCase()];
    const isForControl = event.key.startsWith("Arrow") && event.target !== keys;
    if (!action || isForControl) return;
    event.preventDefault();
    event.stopPropagation();
    action();
    acted();
  });
}
