/** The server's previews as images. The last few are kept, for undo and for changing tabs. */

import { runLive } from "./jobs.js";

/** @import {Prompt} from "./host.js" */
/** @import {JobOptions} from "./jobs.js" */
/** @import {LivePrompt} from "./live_prompt.js" */

const MOST = 12;

/** @type {Map<string, any>} */
const kept = new Map();

/**
 * What previews.py made, with its pictures decoded.
 * @param {LivePrompt} live
 * @param {number} side
 * @param {Prompt} graph
 * @param {JobOptions} options
 */
export async function preview(live, side, graph, options) {
  const key = `${side} ${live.recipe}`;
  const result =
    kept.get(key) ?? (await decoded(await runLive(live.nodesAt(side), graph, options)));
  kept.delete(key);
  kept.set(key, result);
  for (const old of [...kept.keys()].slice(0, -MOST)) kept.delete(old);
  return result;
}

/** @param {Record<string, any>} parts */
async function decoded(parts) {
  const pictures = Object.keys(parts).filter((name) => String(parts[name]).startsWith("data:"));
  for (const name of pictures) parts[name] = Object.assign(new Image(), { src: parts[name] });
  await Promise.all(pictures.map((name) => parts[name].decode()));
  return parts;
}
