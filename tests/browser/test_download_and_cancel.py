"""The first use of the finder, against a stand-in hub, and ComfyUI's own Cancel."""

import filecmp
import shutil

import pytest
from frontend import PATIENCE
from playwright.sync_api import expect

pytestmark = [pytest.mark.host, pytest.mark.browser, pytest.mark.one_renderer]

ASKING = "Mark the picture or press Run, to download"
STALLED = "Downloading SAM 2.1 and DINOv2: 2 of"


@pytest.fixture
def models(ui, sam_folder):
    """The folder of a ComfyUI that has none yet."""
    folder = ui.comfy.base / "models" / "sam2"
    folder.unlink()
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)
    ui.comfy.add_sam(sam_folder)


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.glob("*/*"))


def cancel_run(ui, prompt_id):
    ui.page.get_by_role("button", name="Cancel current run").click()
    return ui.comfy.finished(prompt_id)["execution_interrupted"]["node_type"]


def test_the_first_download(ui, hub, models, sam_folder):
    ui.open("Cut out with scribbles")
    editor, choice = ui.editor(), 'find("FindSubject").widgets[0]'
    editor.wait_for_picture()
    editor.stage.hover()
    editor.wait_for_status(ASKING)
    # Nor is it started by a click that was made for the finder that needs none.
    ui.change(f'{choice}.value = "none (no download)"')
    editor.click(150, 330)
    editor.wait_for_matte()
    ui.change(f"{choice}.value = {choice}.options.values[0]")
    editor.wait_for_status(ASKING)
    assert hub.requests == []

    editor.click(200, 330)
    editor.wait_for_status("could not be downloaded: HTTP Error 503")
    text, frame = editor.status.bounding_box(), editor.root.bounding_box()
    assert frame["y"] < text["y"] < text["y"] + text["height"] < frame["y"] + frame["height"]
    assert editor.status.inner_text().endswith("needs no download.")

    hub.folder = sam_folder
    hub.flowing.clear()
    editor.click(225, 120)
    editor.wait_for_status(STALLED)
    editor.press("Cancel")
    editor.wait_for_status("cancelled")
    expect(editor.root.get_by_role("button", name="Cancel")).to_be_hidden()
    assert [name for name in files_in(models) if "safetensors" in name] == []

    prompt_id, on_node = ui.press_run(), ui.page.get_by_text(STALLED)
    expect(on_node).to_be_visible(timeout=PATIENCE)
    asked = len(hub.requests)
    assert cancel_run(ui, prompt_id) == "FindSubject"
    expect(on_node).to_have_count(0, timeout=PATIENCE)
    editor.stage.hover()
    editor.wait_for_status(ASKING)
    assert len(hub.requests) == asked

    hub.flowing.set()
    editor.click(260, 400)
    editor.wait_for_matte()
    names = files_in(sam_folder)
    assert files_in(models) == filecmp.cmpfiles(models, sam_folder, names)[0] == names


def test_a_run_is_cancelled_while_it_mattes_and_the_editor_works_on(ui):
    ui.open("Refine any mask")
    ui.change(
        """const many = add("RepeatImageBatch");
        many.widgets[0].value = 60;
        find("FGILoadMask").connect(1, many, 0);
        many.connect(0, find("FGIMatte"), "image");
        window.isMatting = false;
        app.api.addEventListener("progress", ({ detail }) => {
          window.isMatting ||= detail.node == find("FGIMatte").id;
        })"""
    )
    editor, files = ui.editor(), ui.saved_files()
    prompt_id = ui.press_run()
    ui.page.wait_for_function("isMatting")
    assert cancel_run(ui, prompt_id) == "FGIMatte"
    assert ui.saved_files() == files
    ui.change('find("FGILoadMask").connect(1, find("FGIMatte"), "image")')
    editor.wait_for_matte()
