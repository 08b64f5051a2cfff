/**
 * Builds the editor's own prompts from the graph's. They hold copies of our nodes and of ComfyUI's
 * quick, repeatable ones, and nothing else that can run: other inputs are held from the last Run.
 */

import { EDITORS, GUIDES, isLink, LOADERS, sourcesOf, VIDEO } from "./graph.js";
import { heldInput, identity, lastRun } from "./held.js";
import { PREVIEW } from "./jobs.js";
import { narrowToFrame } from "./one_frame.js";

/** @import {Graph} from "./graph.js" */
/** @import {Link, Prompt, PromptNode} from "./host.js" */

const PREFIX = "fgi-live-";
/** These give the same result, only smaller, for a reduced `image`. */
const SCALABLE = [...GUIDES, "TrimapFromMask", "FindSubject", "FGIMatte"];
const DECODER = "GetVideoComponents";
const CLIP_FRAME = "FGILiveClipFrame";
export const HARMLESS = [
  ...[DECODER, "Video Slice", "ImageFromBatch", "ImageBatch"],
  ...SCALABLE,
  ...LOADERS,
  ...["LoadFGIModel", "PrimitiveBoundingBox", "JoinImageWithAlpha", "SplitImageWithAlpha"],
  ...["ImageScale", "ImageScaleBy", "ImageScaleToTotalPixels", "ImageScaleToMaxDimension"],
  ...["ImageCrop", "ImageFlip", "ImageRotate", "ImageInvert", "ImageToMask", "InvertMask"],
];

/** The graph cannot give this preview. The message tells the user why. */
export class Unavailable extends Error {}

export class LivePrompt {
  /** @type {Prompt} */ #nodes = {};
  /** @type {string[]} */ #stamps = [];
  #graph;
  #editor;
  #frame;

  /**
   * @param {Graph} graph
   * @param {string} editor The id of the editor's node.
   * @param {number} [frame] The one to show, if the editor's picture is a batch.
   */
  constructor(graph, editor, frame) {
    this.#frame = frame;
    this.#graph = graph;
    this.#editor = editor;
  }

  /** All that decides the preview, but for its size. */
  get recipe() {
    return JSON.stringify([this.#nodes, this.#stamps, this.#frame]);
  }

  /** What the picture is known by. A clip stays on show through the long run that brings it anew. */
  get source() {
    const { class_type, inputs } = this.#graph.nodes[this.#editor];
    const isClip = class_type === VIDEO && isLink(inputs.image);
    return isClip ? identity(this.#graph, /** @type {Link} */ (inputs.image)) : this.recipe;
  }

  /** Ask for the picture that the editor's node will get. */
  picture() {
    const { image } = this.#graph.nodes[this.#editor].inputs;
    if (!isLink(image)) throw new Unavailable("Connect an image.");
    return this.#preview(this.#copiedInputs({ image }));
  }

  /** Ask for the guidance as it is before the editor's own marks, if there is any. */
  incoming() {
    const { class_type, inputs } = this.#graph.nodes[this.#editor];
    if (class_type === VIDEO) return;
    if (!Object.keys(inputs).some((name) => name !== "image" && isLink(inputs[name]))) return;
    const copied = this.#copiedInputs({ ...inputs, marks: "" });
    this.#nodes[`${PREFIX}incoming`] = { class_type, inputs: copied };
    return this.#preview({ image: copied.image, guidance: [`${PREFIX}incoming`, 0] });
  }

  /** Ask for the editor's own result, or for that of the FGI Matte node that it feeds. */
  matte() {
    const { nodes } = this.#graph;
    if (nodes[this.#editor].class_type === VIDEO) {
      const inputs = { ...this.#copiedInputs(nodes[this.#editor].inputs), last_run: lastRun() };
      const id = `${PREFIX}clip`;
      this.#nodes[id] = { class_type: CLIP_FRAME, inputs };
      return this.#preview({ image: [id, 0], alpha: [id, 1], origin: [id, 2] });
    }
    const id = Object.keys(nodes).find(
      (id) => nodes[id].class_type === "FGIMatte" && sourcesOf(nodes, id).includes(this.#editor),
    );
    if (!id) throw new Unavailable("Connect an FGI Matte node to see the matte here.");
    const { image, mask } = nodes[id].inputs;
    // The finder's answer to a click is there well before the matte.
    if (isLink(mask) && sourcesOf(nodes, mask[0]).includes(this.#editor)) {
      this.#preview(this.#copiedInputs({ image, rough: mask }), "rough");
    }
    return this.#preview(this.#copiedInputs({ image, alpha: [id, 0] }));
  }

  /**
   * The nodes, for a preview of at most `side` pixels. If they can, they all work at that size.
   * @param {number} side
   */
  nodesAt(side) {
    const nodes = structuredClone(this.#nodes);
    const working = Object.values(nodes).filter((node) => SCALABLE.includes(node.class_type));
    const previews = Object.values(nodes).filter((node) => node.class_type === PREVIEW);
    const clip = Object.values(nodes).find((node) => node.class_type === CLIP_FRAME);
    for (const { inputs } of previews) inputs.side = side;
    if (clip) Object.assign(clip.inputs, { side, index: this.#frame ?? 0 });
    if (clip) return nodes;
    const countsPixels = working.some((node) => this.#countsPixels(node));
    if (this.#frame !== undefined) {
      const [{ inputs }] = previews;
      const isPicture = Object.values(inputs).filter(isLink).length === 1;
      const narrow = isPicture ? working : [...working, ...previews];
      const ids = Object.keys(nodes).filter((id) => narrow.includes(nodes[id]));
      narrowToFrame(nodes, ids, this.#frame);
      if (isPicture) inputs.index = this.#frame;
    }
    if (!working.length || countsPixels) return nodes;
    for (const { inputs } of [...working, ...previews]) {
      if (!isLink(inputs.image)) continue;
      const id = `${inputs.image.join("-")}-reduced`;
      nodes[id] = { class_type: "FGILiveReduce", inputs: { image: inputs.image, side } };
      inputs.image = [id, 0];
    }
    return nodes;
  }

  /** @param {PromptNode} node */
  #countsPixels({ inputs: { marks, unit, bboxes, positive_coords, negative_coords } }) {
    const areOwnBoxes = isLink(bboxes) && GUIDES.includes(this.#nodes[bboxes[0]].class_type);
    const areTypedMarks = marks && !String(marks).includes('"version"');
    const hasCoordinates = positive_coords || negative_coords || (bboxes && !areOwnBoxes);
    return areTypedMarks || hasCoordinates || unit === "pixels";
  }

  /** @param {Record<string, unknown>} inputs */
  #preview(inputs, name = "preview") {
    this.#nodes[PREFIX + name] = { class_type: PREVIEW, inputs };
    return this;
  }

  /** @param {Record<string, unknown>} inputs */
  #copiedInputs(inputs) {
    return Object.fromEntries(
      Object.entries(inputs).map(([name, value]) => [
        name,
        isLink(value) ? this.#copied(value) : value,
      ]),
    );
  }

  /**
   * @param {Link} link
   * @returns {Link}
   */
  #copied([id, slot]) {
    const { nodes, files } = this.#graph;
    const sources = sourcesOf(nodes, id);
    const isEdited = sources.includes(this.#editor);
    if (!isEdited && sources.some((source) => !HARMLESS.includes(nodes[source].class_type))) {
      const held = this.#held([id, slot]);
      if (held) return held;
    }
    // A clip that has been through a run is in memory already, and its matte is known by it.
    if (!isEdited && sources.some((source) => nodes[source].class_type === DECODER)) {
      const held = this.#held([id, slot], false);
      if (held) return held;
    }
    const { class_type, inputs, _meta } = nodes[id];
    if (!HARMLESS.includes(class_type)) {
      throw new Unavailable(
        `The live matte does not run “${_meta?.title ?? class_type}”. Press Run.`,
      );
    }
    if (!(PREFIX + id in this.#nodes)) {
      const copy = (this.#nodes[PREFIX + id] = { class_type, inputs });
      if (class_type === DECODER) copy.class_type = "FGILiveFrames";
      copy.inputs = this.#copiedInputs(inputs);
      if (id in files) this.#stamps.push(files[id]);
    }
    return [PREFIX + id, slot];
  }

  /**
   * A stand-in for a link that feeds an editor.
   * @param {Link} link
   * @returns {Link | undefined}
   */
  #held(link, isNeeded = true) {
    const inputs = heldInput(this.#graph, link);
    if (inputs) {
      const id = `${PREFIX}held-${link.join("-")}`;
      this.#nodes[id] = { class_type: "FGIHeldInput", inputs };
      return [id, 0];
    }
    const feedsEditor = Object.values(this.#graph.nodes).some(
      (node) =>
        EDITORS.includes(node.class_type) &&
        Object.values(node.inputs).some((value) => String(value) === String(link)),
    );
    if (feedsEditor && isNeeded) throw new Unavailable("Press Run once to bring the inputs here.");
    return undefined;
  }
}
