"""The editor's frame slider, on a clip and on a batch."""

import av
import pytest
import torch
from playwright.sync_api import expect
from scenes import SAMPLES, error, read

from comfyui_fgi_matting import open_clip
from comfyui_fgi_matting.compositing.backdrops import fitted

pytestmark = [pytest.mark.host, pytest.mark.browser]

SIZE = (480, 320)
FACE, WALL = (290, 160), (130, 60)
THREE_FRAMES = """const trim = add("Video Slice");
    trim.widgets.find((widget) => widget.name === "duration").value = 0.125;
    find("LoadVideo").connect(0, trim, 0);
    trim.connect(0, find("GetVideoComponents"), 0)"""


def test_marks_go_on_the_frame_that_is_shown(ui):
    ui.open("Video on a new scene")
    ui.change('find("FGIVideoMatte").properties.liveMatte = false')
    editor = ui.editor(SIZE)
    editor.wait_for_picture()
    editor.go_to(30)
    frames = list(open_clip(SAMPLES / "fgi_astronaut_pan.mp4"))
    assert error(editor.shown("picture"), frames[30][..., :3]) < 0.03
    editor.click(*FACE)  # where frame 0 has a click, which this must not remove
    editor.wait_for_marks(3)
    assert [mark.get("frame") for mark in editor.marks()] == [None, None, 30]
    for key, frame in [("ArrowRight", 31), ("PageUp", 30), ("PageUp", 0)]:
        ui.page.keyboard.press(key)
        editor.wait_for_frame(frame)
    editor.click(*WALL, button="right")
    editor.wait_for_marks(4)
    assert [mark.get("frame") for mark in editor.marks()] == [None, None, None, 30]
    editor.press("Marked frame 30")
    editor.wait_for_frame(30)
    editor.press("Undo")
    editor.wait_for_frame(0)


@pytest.mark.one_renderer
def test_the_template_keeps_sound_and_rate_and_lends_its_result_to_the_editor(ui):
    ui.open("Video on a new scene")
    ui.change(THREE_FRAMES)
    editor = ui.editor(SIZE)
    editor.wait_for_picture()
    saved = ui.run_to_file()
    with av.open(saved) as video:
        assert video.streams.video[0].average_rate == 24
        assert max(abs(part.to_ndarray()).max() for part in video.decode(audio=0)) > 0.02
    frames = list(open_clip(saved))
    background = fitted(read(SAMPLES / "fgi_launch_pad.jpg"), SIZE[::-1], "cover")
    assert len(frames) == 3
    assert error(frames[2][:150, :150, :3], background[:150, :150]) < 0.04
    assert frames[2][120:200, 250:310, 0].mean() > 0.6

    editor.go_to(2)
    editor.wait_for_status("The result of the last run")
    before = editor.shown("matte", marks=False)
    assert before[FACE[::-1]][0] > 0.9 > 0.1 > before[200, 40, 0]
    editor.click(40, 200)
    editor.wait_for_status("An estimate")
    editor.wait_for_matte()
    after = editor.shown("matte", marks=False)
    assert after[196:204, 36:44].mean() > 0.5
    assert error(after[:, 200:], before[:, 200:]) < 0.01


@pytest.mark.one_renderer
def test_each_picture_of_a_batch_has_its_own_marks_and_matte(ui):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    editor.wait_for_picture()
    expect(editor.root.get_by_label("Frame", exact=True)).to_be_hidden()
    ui.change(
        """const [flip, batch] = [add("ImageFlip"), add("ImageBatch")];
        find("LoadImage").connect(0, flip, 0);
        find("LoadImage").connect(0, batch, 0);
        flip.connect(0, batch, 1);
        batch.connect(0, find("JoinImageWithAlpha"), 0)"""
    )
    editor.go_to(1)
    editor.wait_for_status("only if nothing has moved")
    editor.click(40, 470)
    editor.wait_for_status("Click the subject")
    editor.wait_for_matte()
    second = editor.shown("matte", marks=False)
    editor.go_to(0)
    editor.wait_for_matte()
    first = editor.shown("matte", marks=False)
    flag = torch.stack([first.flip(0), second])[:, 468:472, 38:42].mean((1, 2, 3))
    assert flag[0] < 0.1 < 0.5 < flag[1]
    assert first[120, 225, 0] > 0.9
