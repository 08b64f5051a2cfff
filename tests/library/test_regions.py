import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scenes import disc
from scipy.ndimage import distance_transform_edt

from comfyui_fgi_matting import InputError, trimap_from_mask
from comfyui_fgi_matting.morphology import grown, shrunk
from comfyui_fgi_matting.resample import resized_region

sides = st.integers(1, 120)


@given(sides, sides, st.integers(0, 70), st.integers(0, 99))
def test_growing_agrees_with_true_distances(height, width, distance, seed):
    region = np.zeros((height, width), bool)
    region.flat[np.random.default_rng(seed).integers(region.size, size=3)] = True
    result, away = (
        grown(torch.from_numpy(region), distance).numpy(),
        distance_transform_edt(~region),
    )
    assert result[away <= distance * 0.97].all()
    assert not result[away > distance * 1.1 + 1.5].any()


@given(sides, sides, sides, sides, st.floats(0, 0.999))
def test_resizing_a_region_never_loses_a_pixel(height, width, new_height, new_width, place):
    region = torch.zeros(height, width, dtype=torch.bool)
    region.view(-1)[int(place * region.numel())] = True
    assert resized_region(region, (new_height, new_width)).any()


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


@given(st.integers(1, 120), st.integers(1, 40), st.floats(0, 25), st.integers(0, 99))
def test_growing_packed_slabs_is_growing_the_whole(height, width, distance, seed):
    region = torch.rand(height, width, generator=torch.Generator().manual_seed(seed)) < 0.004
    whole = grown(region, distance)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("comfyui_fgi_matting.morphology.PACK_FROM", 0)
        assert torch.equal(grown(region, distance), whole)
        assert torch.equal(shrunk(~region, distance), ~whole)
