/** Runs the editors' prompts in ComfyUI's queue, one at a time, and leaves no trace in its history. */

import { api } from "./host.js";

/** @import {Prompt} from "./host.js" */
/**
 * @typedef {object} JobOptions
 * @property {boolean} mayDownload Whether Find Subject may fetch its models.
 * @property {(text: string) => void} report Told what a node says of its progress.
 * @property {(url: string) => void} foretell Given a rough mask, while the matte is being made.
 */

export const PREVIEW = "FGILivePreview";
const WORKFLOW_ID = "fgi-live";
const PROGRESS_TEXT = 3;

/** The job ran, and ended with an error or was cancelled. */
export class JobFailed extends Error {}

/** @type {Promise<unknown>} */
let last = Promise.resolve();
let running = "";

/** A job is in the history before it can be deleted, and the page would announce it as completed. */
export function hideLiveJobs() {
  const getHistory = api.getHistory;
  api.getHistory = async (/** @type {any[]} */ ...values) =>
    (await getHistory.apply(api, values)).filter(
      (/** @type {any} */ job) => job.workflow_id !== WORKFLOW_ID,
    );
}

export function cancelLive() {
  if (running) void post("/interrupt", { prompt_id: running });
}

/**
 * @param {Prompt} nodes
 * @param {Prompt} graph Sent along but not run, or ComfyUI would drop its results from the cache.
 * @param {JobOptions} options
 * @returns {Promise<any>} What previews.py made.
 */
export function runLive(nodes, graph, options) {
  const installed = Object.entries(graph).filter(([, node]) => node.class_type);
  const job = last.then(() => run({ ...Object.fromEntries(installed), ...nodes }, options));
  last = job.catch(() => {});
  return job;
}

/**
 * @param {Prompt} prompt
 * @param {JobOptions} options
 */
async function run(prompt, { mayDownload, report, foretell }) {
  // A client of its own, so that the graph does not light up as if the user had pressed Run.
  const client = `fgi-live-${Math.random().toString(36).slice(2)}`;
  const address = new URL(api.apiURL(`/ws?clientId=${client}`), location.href);
  const socket = new WebSocket(address.href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  const request = {
    prompt,
    partial_execution_targets: Object.keys(prompt).filter(
      (id) => prompt[id].class_type === PREVIEW,
    ),
    client_id: client,
    front: true,
    extra_data: { extra_pnginfo: { workflow: { id: WORKFLOW_ID }, fgi_may_download: mayDownload } },
  };
  let id = "";
  try {
    return await new Promise((resolve, reject) => {
      /** @type {unknown} */
      let preview;
      let failure = "The live matte was cancelled.";
      socket.onclose = () => reject(new Error("ComfyUI does not answer."));
      socket.onopen = () => submit(request).then((given) => (id = given), reject);
      socket.onmessage = (event) => {
        if (typeof event.data !== "string") return readText(event.data, report);
        const { type, data } = JSON.parse(event.data);
        const isQueueEmpty = type === "status" && data.status.exec_info.queue_remaining === 0;
        if (type === "execution_start") running = id = data.prompt_id;
        const parts = type === "executed" ? data.output?.fgi_preview?.[0] : undefined;
        if (parts?.rough) foretell(parts.rough);
        else preview = parts ?? preview;
        if (type === "execution_error") failure = data.exception_message.trim();
        if ((type === "executing" && data.node === null) || (id && isQueueEmpty)) {
          if (preview) resolve(preview);
          else reject(new JobFailed(failure));
        }
      };
    });
  } finally {
    running = "";
    socket.close();
    if (id) void post("/history", { delete: [id] });
  }
}

/**
 * @param {ArrayBuffer} message Its kind, the length of a node's id, that id, and the rest.
 * @param {(text: string) => void} report
 */
function readText(message, report) {
  const numbers = new DataView(message);
  if (numbers.getUint32(0) !== PROGRESS_TEXT) return;
  report(new TextDecoder().decode(message.slice(8 + numbers.getUint32(4))).trim());
}

/**
 * @param {object} request
 * @returns {Promise<string>} The job's id.
 */
async function submit(request) {
  const answer = await (await post("/prompt", request)).json();
  if (!answer.error) return answer.prompt_id;
  const [problem] = Object.values(answer.node_errors ?? {}).flatMap((node) => node.errors);
  throw new Error(problem ? `${problem.message}: ${problem.details}` : answer.error.message);
}

/**
 * @param {string} route
 * @param {object} body
 * @returns {Promise<Response>}
 */
function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return api.fetchApi(route, { method: "POST", headers, body: JSON.stringify(body) });
}
