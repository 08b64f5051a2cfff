/** Has a live prompt work on one frame of its batches. */

import { GUIDES, isLink } from "./graph.js";

/** @import {Prompt} from "./host.js" */

const BATCHES = ["image", "guidance", "mask", "foreground_mask", "background_mask", "bboxes"];
const TEXTS = ["marks", "positive_coords", "negative_coords"];

/**
 * @param {Prompt} nodes To be changed.
 * @param {string[]} working The ids of those that should get one frame.
 * @param {number} index
 */
export function narrowToFrame(nodes, working, index) {
  const isNarrow = (/** @type {unknown} */ value) => isLink(value) && working.includes(value[0]);
  for (const id of working) {
    const { class_type, inputs } = nodes[id];
    if (GUIDES.includes(class_type)) {
      const texts = TEXTS.filter((name) => name in inputs && !isNarrow(inputs[name]));
      const given = Object.fromEntries(texts.map((name) => [name, inputs[name]]));
      const marks = `${id}-marks`;
      nodes[marks] = {
        class_type: "FGILiveMarks",
        inputs: { ...given, image: inputs.image, index },
      };
      for (const name of texts) inputs[name] = [marks, TEXTS.indexOf(name)];
    }
    for (const name of BATCHES) {
      const batch = inputs[name];
      if (!isLink(batch) || isNarrow(batch)) continue;
      const frame = `${batch.join("-")}-frame`;
      nodes[frame] = { class_type: "FGILiveFrame", inputs: { batch, index } };
      inputs[name] = [frame, 0];
    }
  }
}
