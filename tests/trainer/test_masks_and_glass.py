import numpy as np
import pytest
from scenes import disc

from comfyui_fgi_matting.guidance.from_mask import HALF_CLEAR
from training.data.arrays import Sample, to_bytes
from training.data.guidance import is_see_through
from training.data.masks import incoming_mask, with_mask
from training.data.procedural.clear import sheet, vessel
from training.data.procedural.paint import backdrop

SOLID = to_bytes(disc(128, 128)[1][0].numpy())
ROOM = backdrop(0, 128)


def test_masks_run_from_exact_to_coarse_and_each_has_a_band_on_its_edge():
    errors = []
    for seed in range(60):
        mask, guidance = incoming_mask(np.random.default_rng(seed), SOLID)
        assert (guidance[(mask > 40) & (mask < 200)] == 128).all()
        errors.append(np.abs(mask / 255 - SOLID / 255).sum() / (2 * np.pi * 38))  # pixels astray
    assert min(errors) == 0
    assert 2 < max(errors) < 15


@pytest.mark.parametrize("draw", [lambda r: vessel(r, ROOM, ROOM)[0], lambda r: sheet(r, ROOM)])
def test_drawn_glass_is_see_through_and_mostly_comes_with_a_half_clear_mask(draw):
    randoms = [np.random.default_rng(seed) for seed in range(24)]
    clear = [(r, alpha) for r in randoms if is_see_through(alpha := draw(r).alpha)]
    halved = [abs(incoming_mask(r, alpha)[0].max() / 255 - HALF_CLEAR) < 0.05 for r, alpha in clear]
    assert len(clear) > 12
    assert sum(halved) > len(clear) / 2
    assert not is_see_through(SOLID)


def test_the_mask_becomes_the_truth_only_where_the_edge_is_washed_out(monkeypatch):
    monkeypatch.setattr("training.data.masks.WASHED_OUT", 0.15)
    light = np.full((*SOLID.shape, 3), 200, np.uint8)
    sample, changed = Sample(light, light // 4, SOLID, SOLID, np.ones_like(SOLID)), 0
    for seed in range(60):
        learnt, mask = with_mask(np.random.default_rng(seed), sample)
        moved = learnt.alpha != SOLID
        assert (learnt.foreground == learnt.background)[moved].all()
        changed += moved.any() and (learnt.alpha == mask)[moved].mean() > 0.5
    assert 2 < changed < 20
