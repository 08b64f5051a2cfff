/** Registers the editor as the widget of every `marks` input. */

import { element } from "./controls.js";
import { Editor } from "./editor.js";
import { LOADERS } from "./graph.js";
import { watchRuns } from "./held.js";
import { after, api, app, noteChange, promptId } from "./host.js";
import { greyOutIdleWidgets } from "./idle_widgets.js";
import { hideLiveJobs } from "./jobs.js";
import { HARMLESS } from "./live_prompt.js";

/** @import {GraphNode} from "./host.js" */
/** @import {ToolName} from "./tools.js" */

const MIN_HEIGHT = 300;
const FIRST_SIZE = [420, 560];

/** @type {Set<Editor>} */
const editors = new Set();
/** @type {Set<GraphNode>} */
const composers = new Set();

/**
 * The elements of removed editors, by graph and node. Undo rebuilds a node, but the Vue renderer
 * goes on showing the old one's element.
 * @type {Map<string, HTMLElement>}
 */
const leftBehind = new Map();

/**
 * @param {GraphNode} node
 * @param {string} name
 * @param {[string, {firstTool: ToolName}]} input
 */
function marksWidget(node, name, [, { firstTool }]) {
  const editor = new Editor(node, firstTool, noteChange);
  const widget = node.addDOMWidget(name, "fgi_marks", editor.element, {
    getValue: () => editor.marks.text,
    setValue: (/** @type {unknown} */ text) => {
      editor.marks.load(String(text ?? ""));
      editor.redraw();
    },
    getMinHeight: () => MIN_HEIGHT,
    hideOnZoom: false,
    hideInPanel: true,
  });
  widget.tooltip = " "; // or Nodes 2.0 shows one for as long as the user works
  let key = "";
  after(node, "onAdded", () => {
    editors.add(editor);
    setTimeout(() => {
      key = `${node.graph?.id}/${node.id}`;
      const stale = leftBehind.get(key);
      leftBehind.delete(key);
      if (stale?.isConnected && !editor.element.isConnected) stale.replaceWith(editor.element);
      editor.sync();
    });
  });
  after(node, "onRemoved", () => {
    editors.delete(editor);
    editor.fullWindow.close();
    leftBehind.set(key, editor.element);
    setTimeout(() => leftBehind.get(key) === editor.element && leftBehind.delete(key), 5000);
  });
  return { widget };
}

function syncAll() {
  editors.forEach((editor) => editor.sync());
  if (composers.size) void greyOutIdleWidgets();
}

/** ComfyUI's mask editor gives a loader another file, and tells nobody. */
function watchLoaders() {
  let known = "";
  setInterval(() => {
    /** @type {GraphNode[]} */
    const nodes = editors.size ? app.canvas.graph.nodes : [];
    const loaders = nodes.filter((node) => LOADERS.includes(node.comfyClass));
    const files = String(loaders.map((node) => node.widgets[0].value));
    if (files !== known) syncAll();
    known = files;
  }, 500);
}

app.registerExtension({
  name: "fgi-matting.editor",
  getCustomWidgets: () => ({ FGI_MARKS: marksWidget }),
  nodeCreated(/** @type {GraphNode} */ node) {
    if (node.widgets?.some((/** @type {any} */ widget) => widget.type === "fgi_marks")) {
      node.setSize([...FIRST_SIZE]);
    } else if (HARMLESS.includes(node.comfyClass)) {
      after(node, "onWidgetChanged", syncAll); // the end of an upload is no change to the graph
    } else if (node.comfyClass === "ComposeForeground") {
      after(node, "onAdded", () => (composers.add(node), setTimeout(syncAll)));
      after(node, "onRemoved", () => composers.delete(node));
      after(node, "onWidgetChanged", syncAll);
    }
  },
  setup() {
    document.head.append(
      element("link", { rel: "stylesheet", href: new URL("editor.css", import.meta.url).href }),
    );
    // A new file, link or setting anywhere upstream may change what an editor should show.
    api.addEventListener("graphChanged", syncAll);
    addEventListener("focus", syncAll); // back from the program that overwrote a file
    watchLoaders();
    hideLiveJobs();
    watchRuns((id) => {
      for (const { node, live } of editors) {
        if (node.graph && promptId(node) === id) live.noteRequest(false);
      }
      syncAll();
    });
  },
});
