/** Reading a prompt: its links, what feeds a node, and the state of the files that it loads. */

import { api, currentPrompt } from "./host.js";

/** @import {Link, Prompt} from "./host.js" */
/** @typedef {{nodes: Prompt, files: Record<string, string>}} Graph `files` is by loader's id. */

export const VIDEO = "FGIVideoMatte";
export const GUIDES = ["ClickGuidance", "ScribbleGuidance"];
export const EDITORS = [...GUIDES, VIDEO];
export const LOADERS = ["LoadImage", "LoadImageMask", "FGILoadMask", "LoadVideo"];

/**
 * @param {unknown} value
 * @returns {value is Link}
 */
export function isLink(value) {
  return Array.isArray(value) && value.length === 2 && typeof value[0] === "string";
}

/**
 * A node and everything upstream of it.
 * @param {Prompt} nodes
 * @param {string} id
 */
export function sourcesOf(nodes, id) {
  const found = new Set([id]);
  for (const next of found) {
    for (const value of Object.values(nodes[next].inputs)) {
      if (isLink(value) && value[0] in nodes) found.add(value[0]);
    }
  }
  return [...found];
}

/**
 * A prompt, by default the present one, with a stamp for each file that changes when the file does.
 * @param {Prompt} [nodes]
 * @returns {Promise<Graph>}
 */
export async function stamped(nodes) {
  const prompt = nodes ?? (await currentPrompt());
  const loaders = Object.keys(prompt).filter((id) => LOADERS.includes(prompt[id].class_type));
  const stamps = loaders.map(async (id) => {
    const { image, file } = prompt[id].inputs;
    return [id, await stampOf(String(image ?? file))];
  });
  return { nodes: prompt, files: Object.fromEntries(await Promise.all(stamps)) };
}

/** @param {string} value Of a loader, such as "masks/cat.png [input]". */
export function fileRoute(value) {
  const [, subfolder = "", filename = "", type = "input"] =
    /^(?:(.*)\/)?(.*?)(?: \[(input|output|temp)\])?$/.exec(value) ?? [];
  return `/view?${new URLSearchParams({ filename, subfolder, type })}`;
}

/** @param {string} value */
async function stampOf(value) {
  const response = await api.fetchApi(fileRoute(value), { method: "HEAD", cache: "no-store" });
  return response.headers.get("ETag") ?? "";
}
