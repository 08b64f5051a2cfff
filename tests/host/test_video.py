"""Clips and batches: marks follow their subject, or else keep to their own picture."""

import json

import pytest
import torch
from comfy_server import Node, NodeError
from scenes import ASTRONAUT, clicks, disc, error, read

from comfyui_fgi_matting.ops.resample import resized

pytestmark = pytest.mark.host

IMAGE, ALPHA, _ = disc(grain=0.03)
CLIP, TRUTH = (torch.cat([one.roll(x, 2) for x in (-30, 0, 30)]) for one in (IMAGE, ALPHA))
UNRELATED = torch.cat([IMAGE, resized(read(ASTRONAUT), (128, 160))[None]])


def drawn(*marks):
    return json.dumps({"version": 2, "width": 160, "height": 128, "marks": marks})


def test_a_click_or_masks_give_a_clips_matte(comfy, sam_folder):
    comfy.add_sam(sam_folder)
    marks = drawn({"label": "subject", "click": [130, 64], "frame": 2})
    for alpha in comfy.run(
        Node("FGIVideoMatte", image=CLIP, marks=marks),
        Node("FGIVideoMatte", image=CLIP[:2], mask=TRUTH[1:2].round(), mask_frame=1),
        Node("FGIVideoMatte", image=CLIP, mask=TRUTH.round()),
    ):
        assert error(alpha, TRUTH[: len(alpha)]) < 0.01
    for message, inputs in {
        "3 frames and `mask` has 2": {"image": CLIP, "mask": TRUTH[:2]},
        "`mask_frame` is 3": {"image": CLIP, "mask": ALPHA, "mask_frame": 3},
        "takes no marks": {"image": CLIP, "mask": TRUTH, "marks": marks},
        "unrelated": {"image": UNRELATED, "marks": clicks([(80, 64)])},
    }.items():
        with pytest.raises(NodeError, match=message):
            comfy.run(Node("FGIVideoMatte", **inputs))


def test_a_clip_shows_progress_can_be_cancelled_and_still_reaches_its_editor(comfy):
    node = Node(
        "FGIVideoMatte", image=IMAGE.expand(200, -1, -1, -1), mask=ALPHA.expand(200, -1, -1)
    )
    seen = {}
    for kind, data in comfy.events(node):
        seen[kind] = data
        if kind == "progress":
            comfy.call("/interrupt", {})
    assert "execution_interrupted" in seen
    assert seen["progress"]["value"] < seen["progress"]["max"] / 2
    held = Node("FGIHeldInput", token=seen["fgi_held"]["output"]["fgi_held"][0], name="image")
    assert len(comfy.run(held)) == 200


def test_marks_are_shared_only_by_pictures_where_they_are_in_place(comfy):
    noise = 0.03 * torch.randn(3, 128, 160, 3, generator=torch.Generator().manual_seed(1))
    still = (IMAGE * torch.tensor([1, 0.8, 1.1]).view(3, 1, 1, 1) + noise).clamp(0, 1)
    on_still, on_clip, on_unrelated = comfy.run(
        *(
            Node("ClickGuidance", image=batch, marks=clicks([(55, 64)]))
            for batch in (still, CLIP[1:], UNRELATED)
        )
    )
    assert on_still[:, 64, 55].tolist() == [1]
    assert on_clip[:, 64, 55].tolist() == on_unrelated[:, 64, 55].tolist() == [1, 0.5]
    assert error(comfy.run(Node("FGIMatte", image=still, guidance=on_still))[2:], ALPHA) < 0.01
    for kind in ("FGIMatte", "FindSubject", "ScribbleGuidance"):
        with pytest.raises(NodeError, match="frame 1 of the batch differs"):
            comfy.run(Node(kind, image=UNRELATED, guidance=on_still))


def test_a_box_on_one_picture_leaves_the_others_their_main_subject(comfy):
    batch = torch.cat([CLIP[:1], CLIP[2:]])
    marks = drawn({"label": "subject", "box": [70, 24, 150, 104], "frame": 1})
    editor = Node("ClickGuidance", image=batch, marks=marks)
    found = Node(
        "FindSubject",
        image=batch,
        guidance=editor,
        bboxes=editor[3],
        sam_model="none (no download)",
    )
    assert error(comfy.run(found[1]), TRUTH[::2]) < 0.03
