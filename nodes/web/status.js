/** What the line under the editor says. */

import { VIDEO } from "./graph.js";

/** @import {Editor} from "./editor.js" */
/** @import {ToolName} from "./tools.js" */

/** @type {Record<ToolName, string>} */
const TOOL_HINTS = {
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

const HINTS = {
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
 * What is wrong, if anything.
 * @param {Editor} editor
 */
function troubleOf({ node, live, isFull, marking: { stored } }) {
  if (!stored) return HINTS.unreadable;
  if (isFull) return HINTS.tooMany;
  const hasUnusedBox =
    node.comfyClass !== VIDEO &&
    stored.some((mark) => "box" in mark) &&
    !node.isOutputConnected(node.findOutputSlot("bboxes"));
  return live.problem || (hasUnusedBox ? HINTS.unusedBox : "");
}

/**
 * What to know about the marks, or the frame on show, or else the tool.
 * @param {Editor} editor
 */
function hintFor({ node, live, marks, marking, controls }) {
  if (!controls.shown.checked) return HINTS.hidden;
  if (marks.areSetAside) return HINTS.setAside;
  const ofTool = TOOL_HINTS[marking.tool];
  if (node.comfyClass === VIDEO) return ORIGINS[live.matte?.origin ?? ""] ?? ofTool;
  const isBatch = (live.backdrop?.frames ?? 1) > 1;
  return isBatch && marking.stored?.length && !marking.visible.length ? HINTS.notFollowed : ofTool;
}

/** A message of more characters does not fit under the stage. */
const LONG_MESSAGE = 110;

/**
 * Progress comes first, then any trouble, and else the hint.
 * @param {Editor} editor
 */
export function showStatus(editor) {
  const { root, stage, status, cancel } = editor.controls;
  const trouble = troubleOf(editor);
  const { backdrop, matte, isBusy, progress } = editor.live;
  const message = progress || trouble || hintFor(editor);
  const isLong = message.length > LONG_MESSAGE;
  if (status.textContent !== message) status.textContent = message; // it may be selected
  cancel.hidden = !progress;
  stage.dataset.message = backdrop || isLong ? "" : trouble || HINTS.waiting;
  const isWorking = progress || (isBusy && !trouble);
  root.dataset.state = isWorking ? "busy" : trouble ? "trouble" : matte ? "matte" : "picture";
  root.toggleAttribute("data-long-message", isLong);
}
