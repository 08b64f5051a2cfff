import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import (
    ASTRONAUT,
    OFF_ASTRONAUT,
    ON_ASTRONAUT,
    SAMPLES,
    assert_is_astronaut,
    clicks,
    disc,
    error,
    read,
)

from comfyui_fgi_matting import InputError, estimate_foreground, load_model, matte, trimap_from_mask
from comfyui_fgi_matting.alpha.plain_colours import solve_plain_colours
from comfyui_fgi_matting.guidance.drawing import draw_guidance
from comfyui_fgi_matting.guidance.marks import parse_marks
from comfyui_fgi_matting.guidance.trimap import Trimap
from training.data.procedural.mattes import KINDS


def clicked(model, image, *lists):
    return matte(model, image, draw_guidance(image, parse_marks(clicks(*lists), image.shape[1:3])))[
        0
    ]


def test_clicks_cut_out_a_real_photo(model):
    assert_is_astronaut(clicked(model, read(ASTRONAUT)[None], ON_ASTRONAUT, OFF_ASTRONAUT))


def test_one_click_chooses_between_two_subjects_and_another_adds_the_second(model):
    one, alpha, _ = disc(192, 160)
    image = torch.cat([one, one.flip(-1)], dim=2)
    left, right = (torch.cat(pair, dim=2)[0] for pair in ([alpha, 0 * alpha], [0 * alpha, alpha]))
    assert error(clicked(model, image, [(80, 96)]), left) < 0.01
    assert error(clicked(model, image, [(240, 96)]), right) < 0.01
    assert error(clicked(model, image, [(80, 96), (240, 96)]), left + right) < 0.01


def test_hair_is_matted_far_better_than_any_hard_mask(model):
    truth = torch.from_numpy(KINDS["hair"](np.random.default_rng(6), 320)[None, ..., 0]) / 255
    background = read(SAMPLES / "fgi_launch_pad.jpg")[None, :320, -320:]
    image = torch.lerp(background, torch.tensor([0.25, 0.15, 0.1]), truth[..., None])
    alpha = matte(model, image, trimap_from_mask(truth, 6, 6, unit="pixels"))
    assert error(alpha, truth) < 0.6 * error(truth.round(), truth)


@settings(max_examples=20)
@given(
    height=st.integers(1, 90),
    width=st.integers(1, 90),
    channels=st.sampled_from([1, 3, 4]),
    counts=st.sampled_from([(1, 1), (2, 1), (1, 2), (2, 2)]),
    dtype=st.sampled_from([torch.float16, torch.bfloat16, torch.float32, torch.float64]),
    known=st.sampled_from([0.0, 0.02, 0.2]),
)
def test_promises_hold_for_any_input(model, height, width, channels, counts, dtype, known):
    torch.manual_seed(0)
    image = (1.4 * torch.rand(counts[0], height, width, channels) - 0.2).to(dtype)
    guidance = torch.where(
        torch.rand(counts[1], height, width) < known, torch.rand(height, width).round(), 0.5
    )
    guidance[:, :3, :3] = 0.5
    originals = image.clone(), guidance.clone()

    alpha = matte(model, image, guidance)
    colour = estimate_foreground(image, alpha)

    assert alpha.shape == (max(counts), height, width)
    assert colour.shape == (*alpha.shape, 3)
    for result in (alpha, colour):
        assert result.dtype == torch.float32
        assert 0 <= result.min() <= result.max() <= 1
    assert torch.equal(alpha, torch.where(guidance == 0.5, alpha, guidance))
    assert torch.equal(image, originals[0])
    assert torch.equal(guidance, originals[1])


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (torch.zeros(1, 3, 40, 50), r"\[batch, height, width, channels\]"),
        (torch.zeros(1, 8, 8, 3, dtype=torch.uint8), "float tensor"),
        (torch.zeros(0, 8, 8, 3), "empty"),
        (np.zeros((1, 8, 8, 3)), "float tensor"),
    ],
)
def test_wrong_tensors_are_explained(model, image, message):
    with pytest.raises(InputError, match=message):
        matte(model, image)


def test_plain_colours_are_solved_exactly_and_other_colours_are_left_alone(model):
    image, alpha, trimap = disc(softness=20)
    assert (matte(model, image, trimap) - alpha).abs().max() < 0.01
    image[:, 64, 118] = torch.tensor([0.0, 0.0, 1.0])
    guess = torch.full_like(alpha[0], 7)
    solve_plain_colours(image[0], Trimap.read(trimap[0], (128, 160)), guess)
    assert (guess[trimap[0] == 0.5] == 7).nonzero().numel() == (guess[64, 118] == 7) == 1


def test_a_callback_sees_progress_and_can_stop_the_job(model):
    image, _, trimap = disc()
    shares = []

    def stop_halfway(share):
        shares.append(share)
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        matte(model, image.expand(4, -1, -1, -1), trimap, progress=stop_halfway)
    assert shares == sorted(shares)
    assert shares[-1] == 0.5


def test_a_still_scene_with_sensor_noise_does_not_flicker(model):
    torch.manual_seed(0)
    frames = read(ASTRONAUT) + torch.randn(4, 512, 512, 3) / 255
    marks = parse_marks(clicks(ON_ASTRONAUT, OFF_ASTRONAUT), (512, 512))
    changes = matte(model, frames, draw_guidance(frames, marks)).diff(dim=0).abs()
    assert changes.mean() < 0.002
    assert (changes > 0.25).float().mean() < 0.001


@pytest.mark.cuda
@pytest.mark.parametrize("precision", ["auto", "fp32", "bf16"])
def test_cuda_agrees_with_the_cpu(model, precision):
    image, on_gpu = read(ASTRONAUT)[None], load_model(device="cuda", precision=precision)
    alpha = clicked(model, image, ON_ASTRONAUT, OFF_ASTRONAUT)
    for pixels in (image, image.cuda()):
        result = clicked(on_gpu, pixels, ON_ASTRONAUT, OFF_ASTRONAUT)
        assert result.device == pixels.device
        assert error(result.cpu(), alpha) < 0.003
        assert (
            error(estimate_foreground(pixels, alpha).cpu(), estimate_foreground(image, alpha))
            < 1e-3
        )
