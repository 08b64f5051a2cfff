"""The time from a click in the editor to its matte on screen, for a 1 MP and a 12 MP photo.

Run with `PYTHONPATH=tests`, and COMFYUI_PATH as for the tests.
"""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from comfy_server import ComfyServer, placed_by_hand
from frontend import BROWSER_FLAGS, Frontend
from PIL import Image
from playwright.sync_api import sync_playwright
from scenes import ASTRONAUT

SIDES = (1024, 3464)
STOPWATCH = """(root) => {
  window.laps = [];
  let start;
  addEventListener("pointerup", () => (start = performance.now()), true);
  new MutationObserver(([{ oldValue }]) => {
    if (oldValue === "busy" && root.dataset.state === "matte") laps.push(performance.now() - start);
  }).observe(root, { attributeFilter: ["data-state"], attributeOldValue: true });
}"""


def laps(ui: Frontend, template: str, side: int) -> list[float]:
    ui.open(template)
    ui.change(f'find("LoadImage").widgets[0].value = "{side}.jpg"')
    editor = ui.editor((1024, 1024))
    editor.stage.hover()
    editor.wait_for_matte()
    editor.root.evaluate(STOPWATCH)
    for count, x in enumerate(range(150, 600, 64), start=1):
        editor.click(x, 900)
        ui.page.wait_for_function(f"laps.length === {count}", polling=200)
    return ui.page.evaluate("laps")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as base,
        ComfyServer(Path(os.environ["COMFYUI_PATH"]), Path(base)) as comfy,
        sync_playwright() as playwright,
    ):
        for side in SIDES:
            photo = Image.open(ASTRONAUT).resize((side, side), Image.Resampling.LANCZOS)
            photo.save(Path(base, "input", f"{side}.jpg"), quality=92)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=BROWSER_FLAGS
        )
        ui = Frontend(browser, comfy, vue=True)
        comfy.add_sam(placed_by_hand(Path(base, "finder")))
        for template in ("Cut out with clicks", "Cut out with clicks, no download"):
            for side in SIDES:
                times = laps(ui, template, side)
                print(
                    f"{template}, {side} px: median {median(times):.0f} ms, slowest {max(times):.0f} ms"
                )


if __name__ == "__main__":
    main()
