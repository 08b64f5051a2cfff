"""Every shipped workflow, opened and run in the real frontend."""

import json
from pathlib import Path

import pytest
import torch
from comfy_server import ROOT, wait_for
from playwright.sync_api import expect
from scenes import SAMPLES, assert_is_astronaut, error, read, write

from comfyui_fgi_matting.compositing.backdrops import fitted

pytestmark = [pytest.mark.host, pytest.mark.browser]

CUT_OUTS = sorted(path.stem for path in (ROOT / "workflows").glob("Cut out*.json"))
HELMET = (400, 470)


def assert_is_on_the_launch_pad(composite):
    background = fitted(read(SAMPLES / "fgi_launch_pad.jpg"), (512, 512), "cover")
    photo = read(SAMPLES / "fgi_astronaut.jpg")
    assert error(composite[:100, :100], background[:100, :100]) < 0.01
    assert error(composite[300:400, 100:200], photo[300:400, 100:200]) < 0.01


def test_no_template_is_left_out():
    others = {"Refine any mask", "Product on white", "Sticker", "Portrait on a new scene"}
    others |= {"Video on a new scene"}  # in test_slider.py
    assert {path.stem for path in (ROOT / "workflows").glob("*.json")} == {*CUT_OUTS, *others}


@pytest.mark.one_renderer
@pytest.mark.parametrize("name", [*CUT_OUTS, "Refine any mask"])
def test_runs_as_opened(ui, name):
    ui.open(name)
    assert_is_astronaut(ui.run()[..., 3])


@pytest.mark.one_renderer
def test_the_product_is_centred_on_white_and_the_sticker_has_a_border(ui):
    ui.open("Product on white")
    product = ui.run()
    side = len(product)
    assert product.shape == (side, side, 3)
    assert product[:10].min() > 0.99
    red, _, blue = product.unbind(2)
    columns = (red - blue > 0.2).any(0).nonzero()
    assert (columns[0] + columns[-1]) / 2 == pytest.approx(side / 2, abs=10)
    floor = product[(red - blue > 0.2).any(1).nonzero()[-1, 0] + 6, side // 2]
    assert 0.2 < floor.min() <= floor.max() < 0.95

    ui.open("Sticker")
    sticker = ui.run()
    row = sticker[len(sticker) // 2]
    solid = row[row[:, 3] == 1]
    assert sticker[0, 0, 3] == 0
    assert solid[:8].min() > 0.99 > solid[40:-40].mean()


def test_a_new_scene_switches_off_the_controls_that_it_covers(ui):
    def switched_off():
        return ui.page.evaluate(
            """app.graph.nodes.find((node) => node.type === "ComposeForeground")
                 .widgets.filter((widget) => widget.disabled).map((widget) => widget.name)"""
        )

    ui.open("Portrait on a new scene")
    wait_for(lambda: switched_off() == ["backdrop", "colour", "blur"], 30)
    if ui.vue:
        assert ui.page.get_by_label("colour", exact=True).is_disabled()
    else:
        assert_is_on_the_launch_pad(ui.run())
    scene = 'app.graph.nodes.find((node) => node.title === "Load Background")'
    for channels, idle in [(4, ["colour"]), (3, ["backdrop", "colour", "blur"])]:  # clear, opaque
        write(ui.comfy.base / "input" / "scene.png", torch.zeros(1, 8, 8, channels))
        ui.change(f'{scene}.widgets[0].value = "scene.png"')
        ui.page.evaluate("dispatchEvent(new Event('focus'))")  # back from another program
        wait_for(lambda idle=idle: switched_off() == idle, 30)
    ui.change(f"{scene}.mode = 4")
    wait_for(lambda: switched_off() == ["colour", "fit"], 30)


@pytest.mark.one_renderer
def test_the_node_search_finds_the_pack_by_what_people_type(ui):
    ui.change("app.graph.clear()")
    ui.page.mouse.dblclick(700, 500)
    box, found = ui.page.locator("[aria-controls=results-list]"), ui.page.get_by_role("option")
    for word in ("matting", "FGI", "cutout", "transparent", "rembg"):
        box.fill("qqqqqq")
        expect(found).to_have_count(0)
        box.fill(word)
        expect(found.filter(has_text="hair-accurate matte")).to_have_count(1)
    ui.page.keyboard.press("Escape")


@pytest.mark.one_renderer
def test_a_workflow_saved_by_0_3_runs_on_and_its_marks_keep_to_their_picture(ui):
    ui.load(json.loads(Path(__file__).with_name("workflow_0.3.json").read_text()))
    editor = ui.editor()
    editor.wait_for_picture()
    assert_is_on_the_launch_pad(ui.run())
    editor.wait_for_matte()
    ui.change('find("LoadImage").widgets[0].value = "fgi_coffee.jpg"')
    editor.wait_for_status("set aside")


@pytest.mark.parametrize(
    "name",
    [
        "Cut out with clicks",
        pytest.param("Refine any mask", marks=pytest.mark.one_renderer),
    ],
)
def test_mark_see_undo_reload_and_run(ui, name):
    ui.open(name)
    editor, files = ui.editor(), ui.saved_files()
    editor.wait_for_picture()
    before = len(editor.marks())

    editor.click(*HELMET)
    editor.click(320, 90)  # a slip
    editor.wait_for_marks(before + 2)
    editor.wait_for_matte()
    assert editor.shown("matte", marks=False)[86:94, 316:324].max() > 0.3
    editor.press("Undo")
    editor.wait_for_matte()
    live, marks = editor.shown("matte", marks=False)[..., 0], editor.marks()
    assert len(marks) == before + 1
    assert ui.saved_files() == files

    ui.page.mouse.move(0, 0)
    ui.reload()
    assert editor.marks() == marks
    editor.wait_for_matte()  # unasked
    alpha = ui.run()[..., 3]
    assert_is_astronaut(alpha)
    assert alpha[HELMET[::-1]] == 1
    assert error(live, alpha) < 0.01
