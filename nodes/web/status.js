/** What the line under the editor says. */

/** @import {buildControls} from "./controls.js" */
/** @import {Live} from "./live.js" */
/** @import {ToolName} from "./tools.js" */

/** @type {Record<ToolName, string>} */
export const TOOL_HINTS = {
  subjectClick:
    "Click the subject; right-click background. Drag a mark to move it, click it to remove it.",
  backgroundClick: "Click the background. Drag a mark to move it, click it to remove it.",
  box: "Drag a box round the subject. Click inside a box to remove it.",
  subjectBrush:
    "Paint inside the subject; right-drag on background. Scroll to zoom, space-drag to pan.",
  backgroundBrush: "Paint on the background, clear of any hair. Scroll to zoom, space-drag to pan.",
  unknownBrush: "Paint over missed hair or a see-through part, to have it matted afresh.",
  eraser: "Rub out your own marks. Incoming guidance shows again.",
};

export const HINTS = {
  waiting: "Fetching the picture. It waits for any job that is running.",
  hidden: "The marks are hidden, so a drag moves the picture. M shows them again.",
  setAside: "The marks of the earlier picture are set aside. Mark this one, or Undo to use them.",
  unreadable: "These marks cannot be read. Update FGI Matting, or clear them.",
  tooMany: "That is too many strokes for one node. Chain another after it.",
  notFollowed:
    "Other frames' marks count here only if nothing has moved. FGI Video Matte follows them.",
  unusedBox: "A box counts once this node's bboxes output is connected to Find Subject.",
};

/** @type {Record<string, string>} By where a clip's matte comes from: see live_video.py. */
const ORIGINS = {
  run: "The result of the last run. Mark any frame where it is wrong, and run again.",
  estimate:
    "An estimate, until Run follows every frame. Click the subject or right-click background.",
  "unmarked shot": "Marks do not cross a cut, so this shot is empty. Mark one of its frames.",
};

/**
 * What to know about the frame on show, if anything.
 * @param {Live} live
 * @param {boolean} isFollowed Whether the node follows its marks through a clip.
 * @param {boolean} isElsewhere Whether only other frames have marks.
 * @returns {string | undefined}
 */
export function frameHint({ backdrop, matte }, isFollowed, isElsewhere) {
  if (isFollowed) return ORIGINS[matte?.origin ?? ""];
  return isElsewhere && (backdrop?.frames ?? 1) > 1 ? HINTS.notFollowed : undefined;
}

/** A message of more characters does not fit under the stage. */
const LONG_MESSAGE = 110;

/**
 * Progress comes first, then any trouble, and else the hint.
 * @param {ReturnType<typeof buildControls>} controls
 * @param {Live} live
 * @param {string} trouble
 * @param {string} hint
 */
export function showStatus({ root, stage, status, cancel, shown }, live, trouble, hint) {
  const { backdrop, matte, isBusy, progress } = live;
  const message = progress || trouble || (shown.checked ? hint : HINTS.hidden);
  const isLong = message.length > LONG_MESSAGE;
  if (status.textContent !== message) status.textContent = message; // it may be selected
  cancel.hidden = !progress;
  stage.dataset.message = backdrop || isLong ? "" : trouble || HINTS.waiting;
  const isWorking = progress || (isBusy && !trouble);
  root.dataset.state = isWorking ? "busy" : trouble ? "trouble" : matte ? "matte" : "picture";
  root.toggleAttribute("data-long-message", isLong);
}
