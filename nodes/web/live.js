/** Keeps one editor's picture and matte in step with the graph. */

import { stamped } from "./graph.js";
import { promptId } from "./host.js";
import { cancelLive, JobFailed } from "./jobs.js";
import { LivePrompt, Unavailable } from "./live_prompt.js";
import { preview } from "./previews.js";
import { Remembered } from "./remembered.js";

/** @import {Graph} from "./graph.js" */
/** @import {GraphNode} from "./host.js" */
/** @import {Size} from "./marks.js" */
/** @typedef {Size & {picture: HTMLImageElement, likeness: string, frame: number, frames: number}} Backdrop */
/** @typedef {{subject: HTMLImageElement, background: HTMLImageElement}} Incoming */
/** @typedef {{colour: HTMLImageElement, alpha: HTMLImageElement, origin: string}} Matte */
/** @typedef {"backdrop" | "incoming" | "matte"} Layer */

/** The pictures that the user has worked on, whose mattes come back unasked. */
const visited = new Remembered("visited");

/** While the slider moves more often than this, in milliseconds, no matte holds up the pictures. */
const REST = 300;

export class Live {
  /** @type {Backdrop | undefined} */ backdrop;
  /** @type {Incoming | undefined} */ incoming;
  /** @type {Matte | undefined} */ matte;
  /** @type {HTMLImageElement | undefined} The mask of a matte that is on its way. */ rough;
  /** Why something is missing, for the user. */
  problem = "";
  /** What a long job says of itself. */
  progress = "";
  isBusy = false;
  /** Opening a workflow must not load models, so only the picture is fetched until the user comes. */
  isAwake = false;
  wantsMatte = true;
  /** The longer side, in pixels, that is worth making. */
  side = 512;
  /** The frame that is wanted. The backdrop says which one is here. */
  frame = 0;

  /** @type {Partial<Record<Layer, {recipe: string, side: number}>>} */ #shown = {};
  /** @type {{recipe: string, error: Error} | undefined} */ #failed;
  /** Of the picture, at whatever frame. */
  #source = "";
  #movedAt = -Infinity;
  #mayDownload = false;
  #isStale = false;
  #node;
  #changed;

  /**
   * @param {GraphNode} node
   * @param {() => void} changed
   */
  constructor(node, changed) {
    this.#node = node;
    this.#changed = changed;
  }

  /**
   * The user has asked for a result, by an edit or a run, so what failed is tried again.
   * @param {boolean} mayDownload
   */
  noteRequest(mayDownload) {
    this.#failed = undefined;
    this.#mayDownload = mayDownload;
    this.isAwake = true;
  }

  /** @param {number} frame */
  goTo(frame) {
    this.frame = frame;
    this.#movedAt = performance.now();
  }

  cancel() {
    this.#mayDownload = false;
    cancelLive();
  }

  /** Catch up with the graph. Calls made meanwhile collapse into one more round. */
  async refresh() {
    this.#isStale = true;
    if (this.isBusy) return;
    this.isBusy = true;
    while (this.#isStale) {
      this.#isStale = false;
      try {
        await this.#catchUp();
        this.problem = "";
      } catch (error) {
        this.problem = error instanceof Error ? error.message : String(error);
        this.#drop("matte");
      }
      this.progress = "";
    }
    this.isBusy = false;
    this.#mayDownload = false; // an edit gives leave for its own matte, and for no later one
    this.#changed();
  }

  async #catchUp() {
    const id = this.#node.graph ? promptId(this.#node) : undefined;
    const graph = await stamped();
    if (!id || !graph.nodes[id]) throw new Unavailable("This node is switched off.");
    let source = "";
    try {
      source = new LivePrompt(graph, id).picture().source;
    } finally {
      if (source !== this.#source) this.#drop("backdrop", "incoming", "matte");
      this.#source = source;
    }
    const { frame } = this;
    const picture = new LivePrompt(graph, id, frame || undefined).picture();
    // A new picture may set the marks aside, and changes the size that is worth making.
    if (await this.#show("backdrop", picture, graph)) return void (this.#isStale = true);
    const frames = this.backdrop?.frames ?? 1;
    if (frame >= frames) {
      this.frame = frames - 1;
      return void (this.#isStale = true);
    }
    this.isAwake ||= Boolean(visited.get(source));
    if (!this.isAwake) return;
    visited.set(source, true);
    const wait = this.#movedAt + REST - performance.now();
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, Math.min(wait, 30)));
    if (wait > 0 || frame !== this.frame) return void (this.#isStale = true);
    const start = () => new LivePrompt(graph, id, frames > 1 ? frame : undefined);
    await this.#show("incoming", start().incoming(), graph);
    await this.#show("matte", this.wantsMatte ? start().matte() : undefined, graph);
  }

  /**
   * Returns whether anything had to be fetched.
   * @param {Layer} layer
   * @param {LivePrompt | undefined} live
   * @param {Graph} graph
   */
  async #show(layer, live, graph) {
    if (!live) return this.#drop(layer);
    const [{ recipe }, { side }, shown] = [live, this, this.#shown[layer]];
    if (recipe === shown?.recipe && side <= shown.side) return false;
    if (recipe === this.#failed?.recipe) throw this.#failed.error;
    const mayDownload = this.#mayDownload;
    const report = (/** @type {string} */ text) => {
      this.progress = text;
      this.#changed();
    };
    const foretell = (/** @type {string} */ src) => {
      if (recipe === shown?.recipe) return; // only a closer look
      this.rough = Object.assign(new Image(), { src, onload: this.#changed });
    };
    try {
      this[layer] = await preview(live, side, graph.nodes, { mayDownload, report, foretell });
    } catch (error) {
      if (error instanceof JobFailed && mayDownload) this.#failed = { recipe, error };
      if (mayDownload) this.#mayDownload = false;
      throw error;
    } finally {
      this.rough = undefined;
    }
    if (layer === "backdrop" && recipe !== shown?.recipe) this.#drop("incoming", "matte");
    this.#shown[layer] = { recipe, side };
    this.#changed();
    return true;
  }

  /** @param {Layer[]} layers */
  #drop(...layers) {
    const wasShown = layers.some((layer) => this[layer]);
    for (const layer of layers) this[layer] = this.#shown[layer] = undefined;
    if (wasShown) this.#changed();
    return false;
  }
}
