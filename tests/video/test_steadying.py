import pytest
import torch
from scenes import ASTRONAUT, distances, error, read

from comfyui_fgi_matting import InputError, Key, find_shots, matte, matte_clip, stream_mattes
from comfyui_fgi_matting.alpha.steadying import Steadier
from comfyui_fgi_matting.ops.flow import find_flow
from comfyui_fgi_matting.ops.morphology import erode
from comfyui_fgi_matting.ops.resample import resized

PHOTO = read(ASTRONAUT)
PAD = read(ASTRONAUT.with_name("fgi_launch_pad.jpg"))


def noisy(frames, deviation=0.012):
    noise = torch.randn(frames.shape, generator=torch.Generator().manual_seed(0))
    return (frames + deviation * noise).clamp(0, 1)


def panned(plane, count, step=3, side=96):
    return torch.stack([plane[40 : 40 + side, 150 + step * n :][:, :side] for n in range(count)])


def steadied(frames, alphas):
    steadier = Steadier(frames.device)
    return torch.stack([steadier.steadied(*pair) for pair in zip(frames, alphas, strict=True)])


def test_flow_finds_a_shift_to_a_fraction_of_a_pixel():
    before, now = (resized(PHOTO[y:, x:][:256, :256], (128, 128)) for y, x in ((0, 90), (5, 101)))
    flow = find_flow(now.movedim(-1, 0), before.movedim(-1, 0), torch.ones(128, 128))
    assert (flow[:, 16:-16, 16:-16] - torch.tensor([5.5, 2.5])[:, None, None]).abs().mean() < 0.15


@pytest.mark.parametrize("step", [0, 3])
def test_flicker_falls_under_noise_and_drift(step):
    frames, truth = noisy(panned(PHOTO, 8, step)), panned(0.2 + 0.6 * PHOTO[..., 0], 8, step)
    flickering = noisy(truth.flip(1), 0.05).flip(1)
    assert error(steadied(frames, flickering)[-1], truth[-1]) < 0.6 * error(flickering, truth)


@pytest.mark.parametrize("opacity", [1.0, 0.4])
def test_a_strand_that_moves_on_its_own_leaves_no_trail(opacity):
    """At the lower opacity, it is what motion blur makes of one."""
    alphas = torch.zeros(5, 96, 96)
    alphas[:, 60:] = 1
    for index, alpha in enumerate(alphas):
        alpha[10:60, 8 + 17 * index :][:, :2] = opacity
    frames = noisy(torch.lerp(0.5 * panned(PAD, 5, 0), torch.ones(3), alphas[..., None]))
    change = (steadied(frames, alphas) - alphas)[:, :58].abs()
    assert change.max() < 0.15
    assert change.sum() < 0.03 * alphas[:, :58].sum()


def test_a_subject_that_returns_does_not_fade_in():
    frames, alpha = panned(PHOTO, 3, 0), (distances(96, 96)[0] < 30).float()
    assert torch.equal(steadied(frames, torch.stack([alpha, 0 * alpha, alpha]))[2], alpha)


def test_a_quick_subject_that_blends_in_leaves_no_specks_and_gets_no_holes():
    ground, coat = (
        0.5 + 0.1 * resized(noisy(torch.full((side, side, 3), 0.5), 0.3), (160, 160))
        for side in (50, 60)
    )
    ys, xs = torch.arange(160)[:, None], torch.arange(160)
    alphas = torch.stack([(xs - 80 - sway * (ys - 80)).abs() < 20 for sway in (-0.5, 0, 0.5)])
    frames = torch.stack(
        [
            torch.where(alpha[..., None], coat.roll(31 * n, 0), ground.roll(13 * n, 1))
            for n, alpha in enumerate(alphas)
        ]
    )
    for result, alpha in zip(steadied(frames, alphas.float()), alphas, strict=True):
        assert (result - alpha.float())[erode(alpha, 12) | erode(~alpha, 12)].abs().max() < 0.05


@pytest.mark.parametrize("shape", [(1, 1, 3), (7, 2100, 1), (33, 65, 4)])
def test_any_size_is_steadied(shape):
    frames, alphas = torch.full((2, *shape), 0.5).half(), torch.full((2, *shape[:2]), 0.4)
    alphas[1] = 0.6
    assert (steadied(frames, alphas)[1] - 0.45).abs().max() < 0.05


def test_a_still_part_does_not_blink():
    frames, alphas = noisy(panned(PHOTO, 3, 0)), (distances(96, 96) < 40).float().repeat(3, 1, 1)
    alphas[2, 30:66, 30:66] = 0
    assert steadied(frames, alphas)[2, 30:66, 30:66].min() > 0.5


def test_cuts_are_found_and_motion_flashes_and_entrances_are_not():
    one, other = (panned(resized(photo, (200, 400)), 5, 9, 128) for photo in (PHOTO, PAD))
    one[2] = 1
    assert find_shots(noisy(torch.cat([one, other]))) == [range(5), range(5, 10)]
    assert find_shots([one[0], other[0], one[0]]) == [range(n, n + 1) for n in range(3)]
    empty = torch.full((128, 128, 3), 0.8)
    assert find_shots([empty, empty * (distances(128, 128)[0, ..., None] > 30)]) == [range(2)]


@pytest.mark.parametrize("backdrop", [1.0, 0.15])
def test_things_on_one_backdrop_are_a_clip_only_if_they_are_one_thing(backdrop):
    def staged(lobes, step=0):
        offsets = torch.arange(128) - 63.5
        radius = 32 + 5 * (lobes * torch.atan2(offsets[:, None], offsets)).cos()
        thing = 0.4 + 0.4 * PHOTO[300:, 30 * lobes :][:128, :128].mean(2, keepdim=True)
        picture = torch.where((distances(128, 128)[0] < radius)[..., None], thing, backdrop)
        return noisy(picture.roll(step, 1), 0.005)

    batch = [staged(lobes) for lobes in (2, 7, 3, 9)]
    assert find_shots(batch) == [range(n, n + 1) for n in range(4)]
    assert find_shots([batch[0], *batch[:2]]) == [range(2), range(2, 3)]
    assert find_shots([staged(5, step) for step in (-20, -7, 6, 19)]) == [range(4)]


def test_rough_masks_are_steadied_within_a_shot_and_not_across_a_cut(model):
    outside = distances(96, 96)
    alpha = (30 - outside).clamp(0, 1)[..., None]
    frames = noisy(
        torch.cat([torch.lerp(panned(PAD, 5, 0), PHOTO[300:396, 150:246], alpha), panned(PHOTO, 1)])
    )
    masks = torch.cat([outside < radius for radius in (27, 33, 27, 33, 0, 33)]).float()
    shares = []
    steady = matte_clip(model, frames, masks=masks, progress=shares.append)
    alone = matte(model, frames, mask=masks)
    assert steady[:4].diff(dim=0).abs().sum() < 0.5 * alone[:4].diff(dim=0).abs().sum()
    assert not steady[4].any()
    assert torch.equal(steady[5], alone[5])
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_what_cannot_be_done_is_refused(model):
    frames = panned(PHOTO, 3)
    for arguments, message in [
        ({"keys": {0: Key()}}, "needs SAM 2.1"),
        ({"masks": frames[:1, ..., 0]}, "3 frames and `masks` has 1"),
        ({"masks": frames[..., 0], "keys": {0: Key()}}, "drop the marks"),
    ]:
        with pytest.raises(InputError, match=message):
            matte_clip(model, frames, **arguments)
    with pytest.raises(InputError, match="Frame 1 has another size"):
        next(stream_mattes(model, [frames[0], frames[1, 1:]]))
