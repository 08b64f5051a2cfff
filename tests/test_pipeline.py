"""The public functions, used as a program would use them."""

import pytest
import torch
from scenes import RED, clicks, disc, error

from comfyui_fgi_matting import (
    InputError,
    compose,
    cut_out,
    draw_guidance,
    find_flyaways,
    find_subject,
    load_model,
    matte,
)
from comfyui_fgi_matting.pipeline import empty_frames

IMAGE, ALPHA, TRIMAP = disc()


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"guidance": TRIMAP},
        {"guidance": draw_guidance(IMAGE, positive=[(80, 64)], negative=[(5, 5)])},
        {"mask": ALPHA.round()},
        {"boxes": (40, 24, 120, 104)},
    ],
    ids=["nothing", "trimap", "clicks", "mask", "box"],
)
def test_one_call_from_a_picture_to_its_cut_out(model, given):
    shares = []
    cutout = cut_out(model, IMAGE, **given, progress=shares.append)
    assert error(cutout[..., 3], ALPHA) < 0.004
    assert (cutout[..., :3] - RED).abs().max() < 0.05
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_stages_one_by_one_give_the_same_cut_out(model):
    staged = compose(IMAGE, matte(model, IMAGE, TRIMAP)).cutout
    assert torch.equal(cut_out(model, IMAGE, TRIMAP), staged)


def test_clicks_as_pairs_or_as_json():
    drawn = draw_guidance(IMAGE, positive=torch.tensor([[80, 64]]), negative=[(5, 6)])
    assert (drawn[0, 64, 80], drawn[0, 6, 5], drawn[0, 0, 0]) == (1, 0, 0.5)
    assert torch.equal(drawn, draw_guidance(IMAGE, clicks([(80, 64)], [(5, 6)])))
    with pytest.raises(InputError, match=r"`positive` must list \(x, y\) pairs"):
        draw_guidance(IMAGE, positive=(80, 64))


def test_a_mask_is_not_silently_preferred_to_boxes(model):
    with pytest.raises(InputError, match="already says"):
        cut_out(model, IMAGE, boxes=(40, 24, 120, 104), mask=ALPHA)


@pytest.mark.parametrize("given", [{}, {"guidance": TRIMAP}, {"mask": ALPHA.round()}])
def test_erased_colours_change_no_matte(model, given):
    picture = torch.cat([IMAGE, torch.ones_like(IMAGE[..., :1])], dim=3)
    picture[:, 50:70, 100:140, 3] = 0
    other = picture.clone()
    other[:, 50:70, 100:140, :3] = torch.rand(20, 40, 3)
    assert torch.equal(cut_out(model, picture, **given), cut_out(model, other, **given))


def test_a_cut_out_that_is_fed_back_keeps_its_alpha(model):
    _, alpha, trimap = disc(softness=24)
    cutout = torch.cat([RED.expand_as(IMAGE), alpha[..., None]], dim=3)
    assert torch.equal(cut_out(model, cutout, mask=alpha)[..., 3], alpha)
    half = (alpha - 0.5).abs() < 0.25
    assert error(cut_out(model, cutout, trimap)[..., 3][half], alpha[half]) < 0.05


def test_a_grey_part_of_a_mask_is_matted(model):
    image, alpha, _ = disc(160, 160)
    mask = torch.cat([alpha.round(), alpha.round() * 110 / 255], dim=2)
    found = cut_out(model, torch.cat([image, image], dim=2), mask=mask)[..., 3]
    assert error(found, torch.cat([alpha, alpha], dim=2)) < 0.004


def test_weights_that_give_nan_are_refused_at_every_stage():
    broken = load_model(device="cpu")
    next(broken.parameters()).fill_(torch.nan)
    clicked = draw_guidance(IMAGE, positive=[(80, 64)])
    for stage, guidance in (
        (matte, TRIMAP),
        (matte, None),
        (find_flyaways, TRIMAP),
        (find_subject, clicked),
    ):
        with pytest.raises(InputError, match="model gave NaN"):
            stage(broken, IMAGE, guidance)


def test_one_pixel_in_any_row_keeps_a_frame_from_being_empty():
    alphas = torch.eye(21)[:, :20, None].expand(-1, -1, 3)
    assert empty_frames(alphas) == [20]
