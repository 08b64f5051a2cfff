import pytest
import torch
from scenes import disc

from comfyui_fgi_matting import InputError, trimap_from_mask
from comfyui_fgi_matting.guidance.from_mask import read_mask


def test_the_band_has_the_widths_asked_for():
    mask = torch.zeros(40, 100)
    mask[:, :50] = 1
    row = trimap_from_mask(mask, 4, 9, unit="pixels")[0, 20]
    assert row.tolist() == [1] * 46 + [0.5] * 13 + [0] * 41
    assert torch.equal(trimap_from_mask(1 - mask, 4, 9, invert=True)[0, 20], row)


def test_the_default_band_keeps_its_share_of_any_picture():
    small, large = [
        (trimap_from_mask(disc(s, s)[1].round()) == 0.5).float().mean() for s in (500, 2000)
    ]
    assert 0.88 < small / large < 1.12


def test_soft_parts_of_a_mask_are_unknown_however_wide():
    alpha = disc(200, 200, softness=60)[1]
    assert (trimap_from_mask(alpha)[(alpha > 0.15) & (alpha < 0.75)] == 0.5).all()


def test_negative_widths_are_refused():
    with pytest.raises(InputError, match="0 or more"):
        trimap_from_mask(torch.ones(8, 8), inner=-1)


@pytest.mark.parametrize("one", [1 / 255, 1 / 65535, 100 / 255])
def test_a_hard_mask_means_the_same_however_dark(one):
    mask = disc()[1].round()
    assert torch.equal(trimap_from_mask(one * mask), trimap_from_mask(mask))
    assert torch.equal(trimap_from_mask(one * (1 - mask), invert=True), trimap_from_mask(mask))


def test_a_dark_mask_is_read_alike_for_a_trimap_and_for_a_matte():
    alpha = disc(softness=4)[1]
    level, peaked, floor = 0.25 * alpha, 0.25 * disc(softness=200)[1], 0.01 + 1e-4 * alpha
    assert torch.equal(trimap_from_mask(level), trimap_from_mask(alpha))
    assert not trimap_from_mask(floor).any()
    for mask, meant in ((level, alpha), (peaked, peaked), (floor, floor)):
        assert torch.equal(read_mask(mask[0], (128, 160), mask.device), meant[0])
