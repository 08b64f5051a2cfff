import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt

from comfyui_fgi_matting.ops.morphology import dilate, erode
from comfyui_fgi_matting.ops.resample import resized_region

sides = st.integers(1, 120)


@given(sides, sides, st.integers(0, 70), st.integers(0, 99))
def test_dilating_agrees_with_true_distances(height, width, distance, seed):
    region = np.zeros((height, width), bool)
    region.flat[np.random.default_rng(seed).integers(region.size, size=3)] = True
    result, away = (
        dilate(torch.from_numpy(region), distance).numpy(),
        distance_transform_edt(~region),
    )
    assert result[away <= distance * 0.97].all()
    assert not result[away > distance * 1.1 + 1.5].any()


@given(st.integers(1, 12), sides, st.integers(0, 90))
def test_a_thin_frame_cuts_the_octagon_without_bending_it(height, width, distance):
    distance, region = min(distance, height + width), torch.zeros(130, 130, dtype=torch.bool)
    region[0, 0] = True
    whole = dilate(region, distance)[:height, :width]
    assert torch.equal(dilate(region[:height, :width], distance), whole)


@given(sides, sides, sides, sides, st.floats(0, 0.999))
def test_resizing_a_region_never_loses_a_pixel(height, width, new_height, new_width, place):
    region = torch.zeros(height, width, dtype=torch.bool)
    region.view(-1)[int(place * region.numel())] = True
    assert resized_region(region, (new_height, new_width)).any()


@given(st.integers(1, 120), st.integers(1, 40), st.floats(0, 25), st.integers(0, 99))
def test_dilating_packed_slabs_is_dilating_the_whole(height, width, distance, seed):
    region = torch.rand(height, width, generator=torch.Generator().manual_seed(seed)) < 0.004
    whole = dilate(region, distance)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("comfyui_fgi_matting.ops.morphology.PACK_FROM", 0)
        assert torch.equal(dilate(region, distance), whole)
        assert torch.equal(erode(~region, distance), ~whole)
