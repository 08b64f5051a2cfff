/**
 * Which of the inputs that the server holds (see nodes/held.py) came from where. They are known by
 * what made them, not by workflow or node, so they serve until something upstream changes.
 */

import { EDITORS, isLink, sourcesOf, stamped } from "./graph.js";
import { api, nodeOf } from "./host.js";
import { Remembered } from "./remembered.js";

/** @import {Graph} from "./graph.js" */
/** @import {Link, Prompt} from "./host.js" */

const held = new Remembered("held");
let runStamp = String(Date.now());

/** Changes whenever a run has been through an editor's node. */
export const lastRun = () => runStamp;

/**
 * @param {Graph} graph
 * @param {Link} link
 * @returns {{token: string, name: string} | undefined}
 */
export function heldInput(graph, link) {
  return held.get(identity(graph, link));
}

/**
 * The same for a link's value whether it is held or made anew.
 * @param {Graph} graph
 * @param {Link} link
 */
export function identity({ nodes, files }, link) {
  return origin(nodes, link)(files);
}

/** @param {(id: string) => void} ran Told of each editor that a run has brought inputs to. */
export function watchRuns(ran) {
  /** @type {{id: Promise<string>, note: (node: string, token: string) => Promise<void>}[]} */
  let runs = [];
  const queuePrompt = api.queuePrompt;
  api.queuePrompt = (/** @type {any[]} */ ...values) => {
    const answer = queuePrompt.apply(api, values);
    const note = noteTaker(values[1].output);
    const id = answer.then((/** @type {any} */ job) => job.prompt_id).catch(() => "");
    if (note) runs = [...runs.slice(-100), { id, note }];
    return answer;
  };
  const receive = async (/** @type {CustomEvent} */ { detail }) => {
    const token = detail.output?.fgi_held?.[0];
    for (const { id, note } of token ? runs : []) {
      if ((await id) !== detail.prompt_id) continue;
      await note(detail.node, token);
      runStamp = String(Date.now());
      ran(detail.node);
    }
  };
  // Not the node's onExecuted: newer frontends skip it if a cached graph answers very quickly.
  api.addEventListener("executed", receive);
  api.addEventListener("fgi_held", receive);
}

/**
 * Sees where the editors' inputs come from now, since the user may edit on while the job waits.
 * @param {Prompt} nodes
 */
function noteTaker(nodes) {
  const inputs = Object.entries(nodes).flatMap(([id, node]) =>
    Object.entries(EDITORS.includes(node.class_type) ? node.inputs : {}).flatMap(([name, value]) =>
      isLink(value) && value[0] in nodes ? [{ id, name, key: origin(nodes, value) }] : [],
    ),
  );
  if (!inputs.length) return undefined;
  const graph = stamped(nodes);
  return async (/** @type {string} */ editor, /** @type {string} */ token) => {
    const { files } = await graph;
    for (const { id, name, key } of inputs)
      if (id === editor) held.set(key(files), { token, name });
  };
}

/**
 * All that decides a link's value, given the stamps of the files.
 * @param {Prompt} nodes
 * @param {Link} link
 * @returns {(files: Graph["files"]) => string}
 */
function origin(nodes, [id, slot]) {
  const sources = sourcesOf(nodes, id);
  const described = sources.map((source) => [
    nodes[source].class_type,
    Object.entries(nodes[source].inputs).map(([name, value]) =>
      isLink(value) ? [name, sources.indexOf(value[0]), value[1]] : steady(source, name, value),
    ),
  ]);
  return (files) => JSON.stringify([slot, described, sources.map((source) => files[source])]);
}

/**
 * A widget's value, less what the frontend rolls anew for each run: seeds and wildcards.
 * @param {string} id
 * @param {string} name
 * @param {unknown} value
 */
function steady(id, name, value) {
  const widget = nodeOf(id)?.widgets?.find((/** @type {any} */ each) => each.name === name);
  if (widget?.linkedWidgets?.length || name.includes("seed")) return null;
  if (!widget?.serializeValue) return value;
  return typeof widget.value === "object" ? null : widget.value;
}
