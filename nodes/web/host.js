/** ComfyUI's frontend, which ships no types, and the few things that the editor asks of it. */

// @ts-expect-error -- served by ComfyUI
import { api as hostApi } from "../../scripts/api.js";
// @ts-expect-error -- served by ComfyUI
import { app as hostApp } from "../../scripts/app.js";

/** @typedef {any} GraphNode */
/** @typedef {[string, number]} Link A node's id and the index of one of its outputs. */
/** @typedef {{class_type: string, inputs: Record<string, unknown>, _meta?: {title: string}}} PromptNode */
/** @typedef {Record<string, PromptNode>} Prompt */

/** @type {any} */
export const api = hostApi;
/** @type {any} */
export const app = hostApp;

/**
 * The graph as Run would send it, with reroutes, bypasses and subgraphs resolved. Seeds stay put.
 * @returns {Promise<Prompt>}
 */
export async function currentPrompt() {
  return (await app.graphToPrompt()).output;
}

/**
 * A node's id in the prompt. Inside subgraphs, that is a path such as "7:2".
 * @param {GraphNode} node
 * @param {any} graph
 * @returns {string | undefined}
 */
export function promptId(node, graph = app.rootGraph) {
  if (node.graph === graph) return String(node.id);
  for (const holder of graph.nodes) {
    const inner = holder.subgraph && promptId(node, holder.subgraph);
    if (inner) return `${holder.id}:${inner}`;
  }
  return undefined;
}

/**
 * The node that has this id in the prompt.
 * @param {string} id
 * @returns {GraphNode | undefined}
 */
export function nodeOf(id) {
  return id
    .split(":")
    .reduce((node, part) => node?.subgraph?.getNodeById(part), { subgraph: app.rootGraph });
}

/** Have the workflow's undo history and autosave notice an edit that no mouse button ended. */
export function noteChange() {
  const tracker = app.extensionManager.workflow.activeWorkflow?.changeTracker;
  (tracker?.captureCanvasState ?? tracker?.checkState)?.call(tracker);
}

/**
 * Add to one of an object's hooks.
 * @param {any} owner
 * @param {string} hook
 * @param {() => void} action
 */
export function after(owner, hook, action) {
  const earlier = owner[hook];
  owner[hook] = (/** @type {any[]} */ ...values) => {
    const result = earlier?.apply(owner, values);
    action();
    return result;
  };
}
