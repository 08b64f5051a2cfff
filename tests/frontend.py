"""Drives ComfyUI's real frontend, and the editor in it, as a user's hands would."""

import base64
import io
import json
from urllib.parse import quote

from comfy_server import wait_for
from playwright.sync_api import expect
from scenes import read

from comfyui_fgi_matting.ops.resample import resized

PATIENCE = 60_000
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Frontend:
    def __init__(self, browser, comfy, vue, **context):
        self.comfy, self.vue, self.errors = comfy, vue, []
        settings = {"Comfy.TutorialCompleted": True, "Comfy.VueNodes.Enabled": vue}
        settings |= {"Comfy.Minimap.Visible": False}
        comfy.call("/settings", settings)
        options = {"viewport": {"width": 1600, "height": 950}, "has_touch": True} | context
        self.page = browser.new_context(**options).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on(
            "pageerror", lambda error: "FGI" in error.stack and self.errors.append(error.stack)
        )
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(comfy.url)
        self._wait_until_ready()

    def _wait_until_ready(self):
        self.page.wait_for_function(
            "window.LiteGraph?.registered_node_types.FGIMatte"
            " && window.app?.extensionManager?.workflow.activeWorkflow"
        )
        # Toasts cover a corner. Playwright's add_style_tag fails if the page logs a blocked request.
        self.page.evaluate(
            "document.head.insertAdjacentHTML('beforeend', '<style>.p-toast{display:none}</style>')"
        )
        self.page.wait_for_timeout(1500)

    def reload(self):
        self.page.wait_for_timeout(1200)  # the workflow is stored a moment after each change
        self.page.reload()
        self._wait_until_ready()

    def open(self, template):
        """Load a template from where the template browser gets it."""
        self.load(
            self.comfy.call(f"/api/workflow_templates/ComfyUI-FGI-Matting/{quote(template)}.json")
        )

    def load(self, workflow):
        """As on a page that has never shown the editor."""
        self.page.mouse.move(0, 0)
        self.page.evaluate(
            """async (workflow) => {
              for (const name of ["visited", "held"]) sessionStorage.removeItem(`fgi-matting.${name}`);
              await app.loadGraphData(workflow);
            }""",
            workflow,
        )
        self.page.wait_for_timeout(400)
        assert (self.page.locator("[data-node-id]").count() > 0) == self.vue

    def change(self, script):
        """Edit the graph by script, with `find(type)` and `add(type)` at hand."""
        self.page.evaluate(
            f"""() => {{
              const find = (type) => app.graph.nodes.find((node) => node.type === type);
              const add = (type) => {{
                const node = LiteGraph.createNode(type);
                node.pos = [-2000, 0];
                app.graph.add(node);
                return node;
              }};
              {script};
              app.graph.setDirtyCanvas(true, true);
              const tracker = app.extensionManager.workflow.activeWorkflow.changeTracker;
              (tracker.captureCanvasState ?? tracker.checkState).call(tracker);
            }}"""
        )

    def upload(self, path):
        """Through the first Load Image's button. The pointer stays where it is."""
        with self.page.expect_file_chooser() as chooser:
            self.change('find("LoadImage").widgets.find((w) => w.name === "upload").callback()')
        chooser.value.set_files(path)

    def exported(self):
        """The workflow in API format."""
        return self.page.evaluate("async () => (await app.graphToPrompt()).output")

    def saved_files(self):
        return set((self.comfy.base / "output").glob("**/*.png"))

    def run(self):
        """Press Run, and return the picture that the workflow saved."""
        return read(self.run_to_file())

    def press_run(self):
        """Returns the id of the job."""
        with self.page.expect_response(
            lambda r: (
                r.url.endswith("/prompt") and "fgi-live" not in (r.request.post_data or "fgi-live")
            )
        ) as response:
            self.page.get_by_test_id("queue-button").click()
        return response.value.json()["prompt_id"]

    def run_to_file(self):
        prompt_id = self.press_run()
        assert "execution_success" in (messages := self.comfy.finished(prompt_id)), messages
        outputs = self.comfy.call(f"/history/{prompt_id}")[prompt_id]["outputs"].values()
        [saved] = [
            i for output in outputs for i in output.get("images", []) if i["type"] == "output"
        ]
        return self.comfy.base / "output" / saved["subfolder"] / saved["filename"]

    def editor(self, size=(512, 512), index=0):
        return Editor(self, size, index)


class Editor:
    """Points are pixels of the picture, which must be shown whole."""

    def __init__(self, frontend, size, index):
        self.frontend, self.page, self.size = frontend, frontend.page, size
        self.root = self.page.locator(".fgi-editor:visible").nth(index)
        self.stage, self.status = self.root.locator(".fgi-stage"), self.root.get_by_role("status")

    def wait_for_picture(self):
        expect(self.stage).to_have_attribute("data-cursor", "mark", timeout=PATIENCE)

    def wait_for_matte(self):
        """Until the matte of the present marks is on show."""
        self.page.evaluate("new Promise(requestAnimationFrame)")
        expect(self.root).to_have_attribute("data-state", "matte", timeout=PATIENCE)

    def wait_for(self, condition):
        """For what the page's events change, which arrive only while the page is asked something."""
        wait_for(lambda: self.page.evaluate("new Promise(requestAnimationFrame)") and condition())

    def wait_for_status(self, text):
        expect(self.status).to_contain_text(text, timeout=PATIENCE)

    def _frame(self, width, height):
        scale = min(width / self.size[0], height / self.size[1])
        return (width - scale * self.size[0]) / 2, (height - scale * self.size[1]) / 2, scale

    def at(self, x, y):
        box = self.stage.bounding_box()
        left, top, scale = self._frame(box["width"], box["height"])
        return box["x"] + left + x * scale, box["y"] + top + y * scale

    def click(self, x, y, **options):
        self.page.mouse.click(*self.at(x, y), **options)

    def drag(self, start, *points, **options):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down(**options)
        for point in points:
            self.page.mouse.move(*self.at(*point), steps=4)
        self.page.mouse.up(**options)

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def go_to(self, frame):
        """Move the frame slider, and wait for that frame."""
        self.root.get_by_label("Frame", exact=True).fill(str(frame))
        self.wait_for_frame(frame)

    def wait_for_frame(self, frame):
        expect(self.stage).to_have_attribute("data-frame", str(frame), timeout=PATIENCE)

    def marks(self):
        """From the exported workflow, the marks of its first editor."""
        text = next(
            n["inputs"]["marks"]
            for n in self.frontend.exported().values()
            if "marks" in n["inputs"]
        )
        return json.loads(text)["marks"] if text else []

    def wait_for_marks(self, count):
        wait_for(lambda: len(self.marks()) == count, 10)

    def shown(self, view, marks=True):
        """What the canvas shows of the picture in a view, as [H,W,3] at the picture's size."""
        self.root.get_by_label("View", exact=True).select_option(view)
        url = self.root.evaluate(
            """async (root, marks) => {
              const toggle = () => marks || root.querySelector("[title$='(M)'] input").click();
              toggle();
              await new Promise(requestAnimationFrame);
              const url = root.querySelector("canvas").toDataURL();
              toggle();
              return url;
            }""",
            marks,
        )
        pixels = read(io.BytesIO(base64.b64decode(url.split(",")[1])))
        left, top, _ = map(round, self._frame(pixels.shape[1], pixels.shape[0]))
        return resized(
            pixels[top : len(pixels) - top, left : pixels.shape[1] - left, :3], self.size[::-1]
        )
