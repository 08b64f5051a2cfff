"""The editor's tools, gestures and stored marks."""

import json

import pytest
import torch
from comfy_server import wait_for
from frontend import Frontend
from playwright.sync_api import expect
from scenes import ASTRONAUT, clicks, error, read, write

from comfyui_fgi_matting.guidance.drawing import draw_guidance
from comfyui_fgi_matting.guidance.marks import parse_marks
from comfyui_fgi_matting.ops.morphology import dilate, erode

pytestmark = [pytest.mark.host, pytest.mark.browser]


def blank_editor(ui, template="Cut out with clicks, no download"):
    ui.open(template)
    editor = ui.editor()
    editor.wait_for_picture()
    editor.root.get_by_label("Live matte").evaluate(
        "(box) => box.click()"
    )  # a hover starts a matte
    editor.press("Clear all marks")
    return editor


def near(*point):
    return pytest.approx(list(point), abs=2)


def test_clicks_are_added_moved_removed_undone_and_redone(ui):
    editor, keyboard = blank_editor(ui), ui.page.keyboard
    editor.click(100, 200)
    editor.click(400, 60, button="right")
    added = editor.marks()
    assert [(m["label"], m["click"]) for m in added] == [
        ("subject", near(100, 200)),
        ("background", near(400, 60)),
    ]
    editor.drag((400, 60), (300, 300))
    editor.click(100, 200)
    assert editor.marks() == [{"label": "background", "click": near(300, 300)}]
    for key in ("Control+z", "Control+z", "Control+z", "Control+Shift+z"):
        keyboard.press(key)
    assert editor.marks() == added
    keyboard.press("Delete")
    assert editor.marks() == []  # and the node is still there

    ui.page.mouse.dblclick(*editor.at(250, 250))
    keyboard.press("b")
    editor.drag((300, 400), (100, 100))
    click, box = editor.marks()
    assert [click["click"], box["box"]] == [near(250, 250), near(100, 100, 300, 400)]
    keyboard.press("m")
    editor.click(200, 200)
    assert len(editor.marks()) == 2  # what is hidden cannot be edited
    keyboard.press("m")
    editor.click(200, 200)
    assert editor.marks() == [click]


def test_the_keyboard_and_the_wheel_are_shared_with_the_graph(ui):
    editor, mouse, keyboard = blank_editor(ui), ui.page.mouse, ui.page.keyboard
    view, graph = (
        editor.root.get_by_label("View", exact=True),
        "[app.canvas.read_only, app.canvas.ds.scale, ...app.canvas.ds.offset]",
    )
    at_rest, fit = ui.page.evaluate(graph), editor.root.get_by_label("Show the whole picture")

    def space_drag():
        keyboard.down(" ")
        editor.drag((300, 200), (200, 260))
        keyboard.up(" ")

    for x in (100, 200):
        editor.click(x, 100)
    view.focus()
    keyboard.press("Control+z")
    view.focus()
    space_drag()
    assert len(editor.marks()) == 1
    expect(editor.root.get_by_label("Redo")).to_be_enabled()

    mouse.click(700, 900)  # the graph has the focus
    mouse.move(*editor.at(256, 256))
    mouse.wheel(0, -300)
    expect(fit).to_be_enabled()
    keyboard.down("Control")  # a pinch
    mouse.wheel(0, -20)
    keyboard.up("Control")
    space_drag()
    before = editor.shown("picture")
    editor.drag((200, 260), (300, 200), button="middle")
    assert error(editor.shown("picture"), before) > 0.05
    assert len(editor.marks()) == 1
    assert ui.page.evaluate(graph) == at_rest

    mouse.click(700, 900)
    keyboard.down(" ")  # pressed outside, and released after a drag inside
    space_drag()
    assert not ui.page.evaluate("app.canvas.read_only")


@pytest.mark.one_renderer
def test_python_draws_what_the_editor_showed(ui):
    write(ui.comfy.base / "input" / "black.png", torch.zeros(1, 300, 400))
    editor = blank_editor(ui, "Cut out with scribbles")
    ui.change('find("LoadImage").widgets[0].value = "black.png"')
    editor.size = (400, 300)
    wait_for(lambda: editor.shown("picture").max() < 0.02)
    editor.wait_for_picture()
    editor.drag((30, 40), (350, 90), (200, 280))
    for key in "]]]]]]":
        ui.page.keyboard.press(key)
    editor.drag((100, 10), (120, 250), button="right")
    ui.page.keyboard.press("e")
    editor.drag((20, 180), (380, 190))
    ui.page.mouse.move(0, 0)

    shown = editor.shown("overlay")
    [text] = [
        node["inputs"]["marks"] for node in ui.exported().values() if "marks" in node["inputs"]
    ]
    drawn = draw_guidance(shown, parse_marks(text, (300, 400)))[0]
    is_blue, is_orange = shown[..., 2] > 0.3, shown[..., 0] > shown[..., 2] + 0.03
    for seen, made in ((is_blue, drawn == 1), (is_orange, drawn == 0)):
        # Apart from the screen's own smoothing, they agree pixel for pixel.
        assert erode(made, 2).sum() > 1000
        assert seen[erode(made, 2)].all()
        assert not seen[~dilate(made, 2)].any()


def test_zoom_pan_and_the_full_window_keep_clicks_on_their_pixels(ui):
    editor, mouse, keyboard = blank_editor(ui), ui.page.mouse, ui.page.keyboard
    graph_zoom, (x, y) = ui.page.evaluate("app.canvas.ds.scale"), editor.at(300, 200)
    editor.click(30, 30)
    mouse.move(x, y)
    mouse.wheel(0, -700)
    expect(editor.root.get_by_label("Show the whole picture")).to_be_enabled()
    keyboard.down(" ")
    editor.drag((300, 200), (200, 260))
    keyboard.up(" ")
    editor.click(200, 260)
    assert editor.marks()[1]["click"] == near(300, 200)
    assert ui.page.evaluate("app.canvas.ds.scale") == graph_zoom

    for key in "0f":
        keyboard.press(key)
    assert editor.stage.bounding_box()["width"] > 1570
    editor.click(450, 450)
    keyboard.press("Escape")
    expect(ui.page.locator(".fgi-large")).to_have_count(0)
    editor.click(100, 450)
    assert [mark["click"] for mark in editor.marks()[2:]] == [near(450, 450), near(100, 450)]


def test_touch_and_pen(ui):
    editor = blank_editor(ui)
    device = ui.page.context.new_cdp_session(ui.page)

    def touch(kind, *points):
        places = [
            dict(zip("xy", editor.at(*point), strict=True)) | {"id": n}
            for n, point in enumerate(points)
        ]
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": places})

    def pen(kind, *point):
        place = dict(zip("xy", editor.at(*point), strict=True))
        device.send(
            "Input.dispatchMouseEvent",
            place | {"type": f"mouse{kind}", "button": "left", "pointerType": "pen"},
        )

    ui.page.touchscreen.tap(*editor.at(120, 140))
    editor.press("Unknown brush")
    for kind, x in (("Pressed", 300), ("Moved", 400), ("Released", 400)):
        pen(kind, x, 400)
    marks = editor.marks()
    assert [marks[0]["click"], marks[1]["path"]] == [near(120, 140), near(300, 400, 400, 400)]

    touch("Start", (230, 256))
    touch("Start", (230, 256), (280, 256))
    touch("Move", (150, 256), (360, 256))
    touch("End")
    expect(editor.root.get_by_label("Show the whole picture")).to_be_enabled()
    assert editor.marks() == marks


def test_the_canvas_is_sharp_on_a_dense_screen(ui, browser):
    dense = Frontend(browser, ui.comfy, ui.vue, device_scale_factor=2)
    editor = blank_editor(dense)
    editor.click(77, 333)
    assert editor.marks()[0]["click"] == near(77, 333)
    width = editor.stage.locator("canvas").evaluate("(canvas) => canvas.width")
    assert width == pytest.approx(2 * editor.stage.bounding_box()["width"], abs=2)
    dense.page.context.close()


def test_the_editor_works_on_after_comfyuis_own_undo(ui):
    editor = blank_editor(ui)
    editor.click(100, 100)
    editor.click(200, 200)
    ui.page.mouse.click(700, 900)
    ui.page.keyboard.press("Control+z")
    editor.wait_for_marks(1)
    ui.page.wait_for_timeout(500)
    editor.wait_for_picture()
    editor.click(300, 300)
    assert [mark["click"] for mark in editor.marks()] == [near(100, 100), near(300, 300)]


def test_no_tooltip_lies_over_the_editor_or_shows_its_marks(ui):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    editor.root.get_by_label("Live matte").evaluate("(box) => box.click()")
    editor.wait_for_picture()
    assert editor.marks()
    titles = ui.page.evaluate("[...document.querySelectorAll('[title]')].map((each) => each.title)")
    assert [title for title in titles if '{"' in title] == []
    if ui.vue:
        tooltips = ui.page.get_by_role("tooltip")
        ui.page.get_by_label("material", exact=True).first.hover()
        expect(tooltips).to_contain_text("Solid keeps")  # so one would be seen
        editor.stage.hover()
        # Timers fire in order, so this one ends after the tooltip's own.
        ui.page.evaluate(
            """new Promise((done) =>
                 setTimeout(done, 2 * app.extensionManager.setting.get("LiteGraph.Node.TooltipDelay")))"""
        )
        expect(tooltips).to_have_count(0)


def test_marks_survive_copy_and_paste(ui):
    editor = blank_editor(ui)
    editor.click(100, 100)
    ui.change(
        'localStorage.removeItem("litegrapheditor_clipboard"); app.canvas.select(find("ClickGuidance"))'
    )
    ui.page.keyboard.press("Control+c")
    ui.change("app.canvas.pasteFromClipboard()")
    first, second = (
        node["inputs"]["marks"] for node in ui.exported().values() if "marks" in node["inputs"]
    )
    assert json.loads(second)["marks"] == editor.marks() != []
    assert first == second


def test_marks_and_the_live_matte_work_inside_a_subgraph(ui):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    marks = editor.marks()
    ui.change(
        'window.made = app.graph.convertToSubgraph(new Set([find("ClickGuidance"), find("FGIMatte")]))'
    )
    assert editor.marks() == marks
    ui.page.evaluate("app.canvas.openSubgraph(made.subgraph, made.node)")
    ui.page.wait_for_timeout(1000)
    editor.wait_for_picture()
    editor.click(400, 440)
    editor.wait_for_matte()
    assert len(editor.marks()) == len(marks) + 1
    assert ui.run()[440, 400, 3] == 1


@pytest.mark.one_renderer
def test_marks_follow_their_picture_through_a_resize(ui):
    small = read(ASTRONAUT)[::2, ::2] * 0.6
    write(ui.comfy.base / "input" / "sub" / "small one.png", small)
    editor = blank_editor(ui)
    editor.click(200, 300)
    ui.change('find("LoadImage").widgets[0].value = "sub/small one.png [input]"')
    editor.size = (256, 256)
    wait_for(lambda: error(editor.shown("picture"), small) < 0.03, 30)
    editor.click(30, 40)
    assert [mark["click"] for mark in editor.marks()] == [near(100, 150), near(30, 40)]


@pytest.mark.one_renderer
def test_marks_from_a_newer_release_are_left_alone(ui):
    editor = blank_editor(ui)
    future = '{"version":3,"marks":["<img src=x>"]}'
    ui.change(f'find("ClickGuidance").widgets[0].value = {json.dumps(future)}')
    editor.click(100, 100)
    expect(editor.status).to_contain_text("cannot be read")
    assert editor.marks() == ["<img src=x>"]


@pytest.mark.one_renderer
def test_clicks_typed_as_shares_keep_their_places_through_an_edit(ui):
    editor, typed = blank_editor(ui), clicks([(0.25, 0.5)], [(400, 30)])
    ui.change(f'find("ClickGuidance").widgets[0].value = {json.dumps(typed)}')
    editor.click(300, 300)
    places = [list(mark.path[0]) for mark in parse_marks(typed, (512, 512))]
    assert [mark["click"] for mark in editor.marks()] == [*places, near(300, 300)]
