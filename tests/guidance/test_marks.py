import contextlib
import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scenes import ASTRONAUT, SAMPLES, read

from comfyui_fgi_matting import InputError, Key, keys_from_marks
from comfyui_fgi_matting.guidance.boxes import drawn_boxes
from comfyui_fgi_matting.guidance.drawing import REOPENED, draw_guidance, rasterised
from comfyui_fgi_matting.guidance.likeness import likeness
from comfyui_fgi_matting.guidance.marks import (
    MAX_POINTS,
    Mark,
    coordinates,
    parse_coordinates,
    parse_marks,
)
from comfyui_fgi_matting.ops.resample import resized

SIZE = (60, 80)
# Saved workflows hold text like this. It must keep its meaning in every later release.
VERSION_1 = (
    '{"version":1,"width":80,"height":60,"marks":[{"label":"subject","radius":5,"path":[10,10,70,10]},'
    '{"label":"background","radius":3,"path":[20,0,20,50]},{"label":"unknown","radius":4,"path":[40,10]},'
    '{"label":"erase","radius":4,"path":[60,10]},{"label":"subject","click":[20.5,40.5]}]}'
)
VERSION_2 = (
    '{"version":2,"width":80,"height":60,"picture":"","marks":[{"label":"subject","box":[4,8,40.2,50]},'
    '{"label":"subject","click":[20.5,40.5],"frame":7}]}'
)
ON_FIRST_FRAME = VERSION_2.replace(',"frame":7', "")


def test_later_marks_win_and_the_eraser_uncovers_incoming_guidance():
    drawn = draw_guidance(
        torch.zeros(1, *SIZE, 3), parse_marks(VERSION_1, SIZE), torch.zeros(SIZE)
    )[0]
    assert drawn[10, [12, 20, 30, 40, 60, 70]].tolist() == [1, 0, 1, REOPENED, 0, 1]
    assert drawn[[30, 40], 20].tolist() == [0, 1]


def test_marks_follow_a_picture_of_another_size():
    small, large = (rasterised(parse_marks(VERSION_1, size), size) for size in (SIZE, (180, 240)))
    assert (small != large[1::3, 1::3]).mean() < 0.002


def test_boxes_are_handed_on_and_not_drawn_and_frames_are_kept():
    marks = parse_marks(VERSION_2, (120, 160))
    assert drawn_boxes(marks) == [{"x": 8, "y": 16, "width": 73, "height": 84}]
    assert np.argwhere(rasterised(marks, (120, 160))).tolist() == [[81, 41]]
    assert [mark.frame for mark in marks] == [0, 7]
    assert (draw_guidance(torch.zeros(*SIZE, 3), VERSION_2) == 0.5).all()


def test_marks_keep_to_their_picture_at_any_size_or_exposure(caplog):
    photo = read(ASTRONAUT)
    text = ON_FIRST_FRAME.replace('""', f'"{likeness(photo)}"')
    for same in (resized(photo, (97, 130)), 0.7 * photo**0.7):
        assert (draw_guidance(same, text) == 1).any()
    assert not caplog.text
    for other in (photo.flip(1), read(SAMPLES / "fgi_launch_pad.jpg"), torch.zeros(1, 1, 1)):
        assert (draw_guidance(other, text) == 0.5).all()
    assert "another picture" in caplog.text


def test_a_stored_likeness_keeps_its_meaning():
    """Brighter to the right, and level downwards."""
    text = ON_FIRST_FRAME.replace('""', f'"{"1" * 90}{"2" * 90}"')
    ramp = torch.linspace(0, 1, 80)[:, None].expand(60, 80, 3)
    assert (draw_guidance(ramp, text) == 1).any()


places = st.tuples(st.floats(-20, 100, width=16), st.floats(-20, 80, width=16))


@given(st.lists(places, min_size=1, max_size=4), st.floats(0.75, 30))
def test_strokes_agree_with_the_distance_to_their_path(path, radius):
    pixels = np.stack(np.meshgrid(np.arange(80) + 0.5, np.arange(60) + 0.5), axis=-1)
    away = np.full(SIZE, np.inf)
    for start, end in zip(np.array(path), np.array(path[1:] + path[-1:]), strict=True):
        step = end - start
        along = ((pixels - start) @ step / (step @ step or 1)).clip(0, 1)
        away = np.minimum(away, np.linalg.norm(pixels - start - along[..., None] * step, axis=-1))
    drawn = rasterised([Mark("subject", tuple(path), radius)], SIZE) > 0
    assert drawn[away < radius - 1e-6].all()
    assert not drawn[away > radius + 1e-6].any()


@pytest.mark.parametrize(
    "text",
    ['[{"x": 20, "y": 30}]', '[{"x": 20.7, "y": 30.2, "note": 1}]', '[{"x": 0.25, "y": 0.5}]'],
)
def test_coordinate_strings_in_pixels_or_shares(text):
    marks = parse_coordinates(text, "subject", SIZE, "coords")
    assert coordinates(marks, "subject") == '[{"x": 20, "y": 30}]'
    assert coordinates(marks, "background") == "[]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"positive": [{"x": 1, "y": 2},]}', "not valid JSON.*line 1"),
        ("{'positive': []}", "not valid JSON"),
        ('{"positive": [], "positive": []}', "twice"),
        ('{"postive": []}', "has the keys postive"),
        ('[{"x": 1, "y": 2}]', "not an object"),
        ('{"positive": [[1, 2]]}', "must list clicks"),
        ('{"positive": [{"x": "1", "y": 2}]}', "plain numbers"),
        ('{"positive": [{"x": NaN, "y": 2}]}', "plain numbers"),
        ('{"negative": [{"x": 81, "y": 2}]}', r"\(81, 2\), outside the 80x60"),
        ('{"version": 3}', "Update"),
        (VERSION_2.replace('"frame":7', '"frame":-1'), "damaged"),
        (VERSION_2.replace("4,8,40.2,50", "4,8"), "damaged"),
        (VERSION_1.replace("10,70,10", "10,70"), "damaged"),
        (VERSION_1.replace("erase", "smudge"), "damaged"),
        pytest.param("[" * 100_000, "not valid JSON", id="nested"),
        pytest.param(" " * 3_000_000, "over the limit", id="long"),
        pytest.param(
            json.dumps({"positive": [{"x": 2, "y": 2}] * (MAX_POINTS + 1)}), "more than", id="many"
        ),
    ],
)
def test_bad_marks_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_marks(text, SIZE)


words = st.sampled_from(["label", "click", "path", "radius", "subject", "x", "y"])
values = st.recursive(
    st.none() | st.floats() | words,
    lambda inner: st.lists(inner) | st.dictionaries(words, inner),
    max_leaves=12,
)


@given(values, st.sampled_from(["marks", "width", "positive"]))
def test_any_json_is_drawn_or_refused(value, key):
    document = {"positive": value} if key == "positive" else json.loads(VERSION_1) | {key: value}
    with contextlib.suppress(InputError):
        assert rasterised(parse_marks(json.dumps(document), SIZE), SIZE).shape == SIZE


def test_each_marked_frame_gets_a_key_in_the_order_of_marking():
    picture, mask = torch.zeros(*SIZE, 3), torch.ones(SIZE)
    marks = [
        {"label": "subject", "click": [10.5, 20.5], "frame": 7},
        {"label": "subject", "box": [5, 5, 30, 40], "frame": 2},
        {"label": "subject", "radius": 2, "path": [9, 9], "frame": 4},
        {"label": "erase", "radius": 3, "path": [9, 9], "frame": 4},
        {"label": "background", "click": [50.5, 30.5]},
    ]
    text = json.dumps({"version": 2, "width": 80, "height": 60, "marks": marks})
    keys = keys_from_marks(picture, text)
    assert list(keys) == [7, 2, 0]
    assert keys[7].guidance[0, 20, 10] == 1 and keys[7].guidance[0, 30, 50] == 0.5
    assert keys[2] == Key(boxes=[{"x": 5, "y": 5, "width": 25, "height": 35}])
    over_masks = keys_from_marks(picture, text, {0: Key(mask=mask), 2: Key(mask=mask)})
    assert over_masks[0].mask is mask and over_masks[0].guidance[0, 30, 50] == 0
    assert over_masks[2].mask is None
    assert list(keys_from_marks(picture, VERSION_1)) == [0]
