"""The templates with a user's own files in place of the samples."""

import pytest
import torch
from comfy_server import Node, wait_for
from PIL import Image
from scenes import disc, error, write

from comfyui_fgi_matting.ops.morphology import erode

pytestmark = [pytest.mark.host, pytest.mark.browser, pytest.mark.one_renderer]

IMAGE, ALPHA, _ = disc(grain=0.03)
SIZE = (160, 128)
QUICK = "Cut out with clicks, no download"


def wait_until_shown(editor, picture):
    editor.size = picture.shape[1::-1]
    wait_for(lambda: error(editor.shown("picture", marks=False), picture) < 0.03)


def paint_the_middle(ui):
    """In the mask editor of Load Image."""
    ui.change('app.canvas.select(find("LoadImage"))')
    ui.page.evaluate('app.extensionManager.command.execute("Comfy.MaskEditor.OpenMaskEditor")')
    canvas = ui.page.locator("#maskEditorCanvasContainer")
    wait_for(lambda: canvas.locator("canvas").first.evaluate("(canvas) => canvas.width") == 160)
    canvas.hover(trial=True, force=True)
    box = canvas.bounding_box()
    ui.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    ui.page.get_by_role("dialog").get_by_role("button", name="Save").click()


def test_an_upload_shows_at_once_and_without_the_samples_marks(ui, tmp_path):
    write(tmp_path / "mine.png", IMAGE)
    ui.open(QUICK)
    editor = ui.editor()
    editor.wait_for_picture()
    samples = editor.marks()
    ui.upload(tmp_path / "mine.png")
    editor.size = SIZE
    editor.wait_for_status("set aside")
    assert error(editor.shown("picture"), IMAGE[0]) < 0.02
    assert error(ui.run()[..., 3], ALPHA[0]) < 0.01  # the sample's subject clicks are off the disc

    editor.click(80, 64)
    editor.wait_for_marks(1)
    for _ in range(2):
        editor.press("Undo")
    assert editor.marks() == samples
    assert ui.run()[102, 137, 3] == 1  # under one of them


def test_the_editor_shows_what_the_node_will_get(ui):
    folder, ramp = ui.comfy.base / "input", torch.linspace(0, 1, 160).expand(128, -1)
    picture = torch.stack([ramp, ALPHA[0], 1 - ramp], 2)
    exif = Image.Exif()
    exif[0x0112] = 6
    write(folder / "turned.webp", picture[None], lossless=True, exif=exif)
    ui.open(QUICK)
    editor = ui.editor()
    ui.change('find("LoadImage").widgets[0].value = "turned.webp"')
    loaded = ui.comfy.run(Node("LoadImage", image="turned.webp"))[0]
    wait_until_shown(editor, loaded)

    write(folder / "turned.webp", 1 - picture[None], lossless=True)
    editor.stage.hover()
    wait_until_shown(editor, 1 - picture)

    ui.change(
        """const invert = add("ImageInvert");
        find("LoadImage").connect(0, invert, 0);
        invert.connect(0, find("JoinImageWithAlpha"), 0)"""
    )
    wait_until_shown(editor, picture)


def test_what_is_painted_in_the_mask_editor_is_the_mask(ui, tmp_path):
    write(tmp_path / "unpainted.png", IMAGE)
    ui.open("Refine any mask")
    ui.upload(tmp_path / "unpainted.png")
    editor = ui.editor(SIZE)
    editor.wait_for_status("This photo has no mask yet")
    paint_the_middle(ui)
    editor.wait_for_picture()
    assert error(editor.shown("picture"), IMAGE[0]) < 0.02
    alpha = ui.run()[..., 3]
    assert alpha[64, 80] > 0.9
    assert alpha[ALPHA[0] == 0].mean() < 0.01


def test_a_transparent_photo_keeps_its_transparency_through_the_mask_editor(ui, tmp_path):
    photo = torch.cat([IMAGE, torch.ones_like(ALPHA)[..., None]], 3)
    photo[:, :, 130:] = torch.tensor([0, 0, 1, 0])
    write(tmp_path / "erased.png", photo)
    ui.open("Refine any mask")
    ui.upload(tmp_path / "erased.png")
    ui.editor().wait_for(lambda: "erased.png" in str(ui.exported()))
    paint_the_middle(ui)
    ui.editor().wait_for(lambda: "clipspace" in str(ui.exported()))
    cutout = ui.run()
    assert cutout[64, 80, 3] > 0.9
    assert cutout[..., 3][ALPHA[0] == 0].mean() < 0.01
    assert cutout[:, 130:, 3].max() == 0
    assert cutout[..., 2].max() < 0.5  # the blue that was erased


def test_transparency_is_wired_through_as_photo_mask_and_background(ui):
    def with_alpha(name, colours, alpha):
        write(ui.comfy.base / "input" / name, torch.cat([colours, alpha[..., None]], 3))

    left = torch.ones_like(ALPHA)
    left[..., 80:] = 0
    with_alpha("half erased.png", IMAGE, left)
    with_alpha("white on clear.png", torch.ones_like(IMAGE), ALPHA.round())
    with_alpha("half a scene.png", torch.zeros_like(IMAGE), left)

    ui.open("Refine any mask")
    ui.change(
        """find("LoadImage").widgets[0].value = "half erased.png";
        find("FGILoadMask").widgets[0].value = "white on clear.png\""""
    )
    assert error(ui.run()[..., 3], (ALPHA * left)[0]) < 0.01

    ui.open("Portrait on a new scene")
    ui.change(
        """const [photo, scene] = app.graph.nodes.filter((node) => node.type === "LoadImage");
        photo.widgets[0].value = "half erased.png";
        scene.widgets[0].value = "half a scene.png";
        find("FindSubject").widgets[0].value = "none (no download)";
        find("ComposeForeground").widgets[0].value = "colour\""""
    )
    composite = ui.run()
    assert composite[:10, :10].max() == 0
    assert composite[:, 84:].min() == 1  # neither hidden colour shows
    assert error(composite[erode(ALPHA[0] * left[0] == 1, 8)].mean(0), IMAGE[0, 64, 70]) < 0.1
