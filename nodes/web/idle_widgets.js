/** Greys out the controls of Compose Foreground that its other inputs leave without effect. */

import { newContext } from "./brushes.js";
import { fileRoute, isLink, stamped } from "./graph.js";
import { api, nodeOf } from "./host.js";

/** @import {Graph} from "./graph.js" */
/** @import {Link} from "./host.js" */

/** @type {Map<string, Promise<boolean>>} */
const seenThrough = new Map();

export async function greyOutIdleWidgets() {
  const graph = await stamped();
  for (const [id, { class_type, inputs }] of Object.entries(graph.nodes)) {
    if (class_type !== "ComposeForeground") continue;
    const shows = !inputs.background || (await mayHaveGaps(graph, inputs));
    const mayBe = (/** @type {string} */ value) =>
      shows && (isLink(inputs.backdrop) || inputs.backdrop === value);
    /** @type {Record<string, boolean>} */
    const isUsed = {
      backdrop: shows,
      colour: mayBe("colour"),
      blur: mayBe("blurred original"),
      fit: Boolean(inputs.background),
    };
    const node = nodeOf(id);
    for (const widget of node?.widgets ?? []) {
      if (widget.name in isUsed) widget.disabled = !isUsed[widget.name];
    }
    node?.setDirtyCanvas(true);
  }
}

/**
 * Whether the backdrop can show through or beside the background.
 * @param {Graph} graph
 * @param {Record<string, unknown>} inputs
 */
async function mayHaveGaps({ nodes, files }, { background, background_transparency, fit }) {
  const source = (/** @type {unknown} */ link) => (isLink(link) ? nodes[link[0]] : undefined);
  if (fit === "contain" || isLink(fit)) return true;
  const [picture, mask] = [source(background), source(background_transparency)];
  if (!mask) return ["JoinImageWithAlpha", "ComposeForeground"].includes(picture?.class_type ?? "");
  if (mask.class_type !== "LoadImage") return true;
  // With its stamp, so that neither we nor the browser remember a file that was overwritten.
  const stamp = new URLSearchParams({
    stamp: files[/** @type {Link} */ (background_transparency)[0]],
  });
  const file = `${fileRoute(String(mask.inputs.image))}&${stamp}`;
  if (!seenThrough.has(file)) seenThrough.set(file, hasTransparency(file));
  return /** @type {Promise<boolean>} */ (seenThrough.get(file)).catch(() =>
    seenThrough.delete(file),
  );
}

/** @param {string} route */
async function hasTransparency(route) {
  const image = Object.assign(new Image(), { src: api.apiURL(route) });
  await image.decode();
  const context = newContext();
  const { width, height } = context.canvas;
  context.drawImage(image, 0, 0, width, height);
  return context
    .getImageData(0, 0, width, height)
    .data.some((byte, i) => i % 4 === 3 && byte < 250);
}
