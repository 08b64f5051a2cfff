/** What the line under the editor says. */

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
  unusedBox: "A box counts once this node's bboxes output is connected to Find Subject.",
};
