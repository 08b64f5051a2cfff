import numpy as np
import pytest
import torch
from scenes import ASTRONAUT, GREEN, RED, SAMPLES, disc, error, read

from comfyui_fgi_matting import InputError, compose, estimate_foreground
from comfyui_fgi_matting.compositing import unmixing
from comfyui_fgi_matting.compositing.options import FITS
from comfyui_fgi_matting.ops.blocks import Blocks
from comfyui_fgi_matting.ops.resample import resized, scaled_size
from training.data.procedural.mattes import KINDS


def test_colour_is_recovered_as_well_as_by_pymatting(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # or importing it compiles for over a minute
    from pymatting import estimate_foreground_ml

    alpha = torch.from_numpy(KINDS["hair"](np.random.default_rng(2), 400)[..., 0]) / 255
    alpha = alpha[100:300, 100:300]
    truth, background = (
        read(ASTRONAUT)[100:300, 100:300],
        read(SAMPLES / "fgi_launch_pad.jpg")[100:300, 100:300],
    )
    image = torch.lerp(background, truth, alpha[..., None])
    theirs = torch.from_numpy(
        estimate_foreground_ml(image.double().numpy(), alpha.double().numpy())
    )
    ours = estimate_foreground(image, alpha)[0]
    errors = [
        error(guess * alpha[..., None], truth * alpha[..., None]) for guess in (ours, theirs, image)
    ]
    assert errors[0] <= errors[1] < errors[2]
    assert torch.equal(ours[alpha == 1], image[alpha == 1])


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_skipping_clear_and_opaque_blocks_changes_nothing(channels, monkeypatch):
    alpha = disc()[1][:, :127, :158]
    image = torch.rand(*alpha.shape, channels, generator=torch.Generator().manual_seed(0))
    image[:, :, 40:, 3:], image[:, :20, :, 3:] = 1, 0
    quick = compose(image, alpha).cutout

    def all_blocks(share, out):
        return [Blocks(torch.arange(share.numel()), unmixing.BLOCK, out.shape[:2])]

    monkeypatch.setattr(unmixing, "_mixed", all_blocks)
    monkeypatch.setattr(unmixing, "_fill_clear_blocks", lambda *_: None)
    # The last blocks are smaller, and are averaged a little differently.
    whole = compose(image, alpha).cutout
    torch.testing.assert_close(quick[:, :100, :130], whole[:, :100, :130], atol=1e-3, rtol=0)
    torch.testing.assert_close(quick, whole, atol=0.05, rtol=0)


def test_the_removed_background_is_not_hidden_in_the_cut_out():
    image, alpha, _ = disc()
    assert (compose(image, alpha).cutout[..., :3] - RED).abs().max() < 0.05


@pytest.mark.parametrize(
    "colour", ["#0000ff", "0000FF", " blue ", "#00f", "0, 0, 255", "rgb(0,0,255)"]
)
def test_colours_as_people_write_them(colour):
    image, alpha, _ = disc()
    assert compose(image, alpha, colour=colour).composite[0, 0, 0].tolist() == [
        0,
        0,
        1,
    ]


def test_a_wrong_colour_is_named():
    with pytest.raises(InputError, match="'bleu' is not a colour"):
        compose(*disc()[:2], colour="bleu")
    with pytest.raises(InputError, match="`colour` is '255', which could be a grey level or a hex"):
        compose(*disc()[:2], colour="255")


@pytest.mark.parametrize("scale", [0.37, 0.9, 1.7])
def test_what_is_opaque_or_white_stays_exactly_so_when_resized(scale):
    image, alpha, _ = disc()
    scaled = compose(image, alpha, backdrop="nothing", scale=scale).composite[..., 3]
    matte = compose(image, resized(alpha[0], scaled_size((128, 160), scale))).cutout[..., 3]
    for plane in (scaled, matte):
        assert (plane[plane > 0.99999] == 1).all()
        assert plane.max() == 1
    white = torch.ones(1, round(128 / scale), 171, 3)
    assert (compose(image, alpha, white).composite[alpha == 0] == 1).all()


def test_the_backdrop_shows_through_a_backgrounds_clear_parts():
    image, alpha, _ = disc()
    black, clear = torch.zeros(1, 32, 40, 3), torch.zeros(1, 32, 40)
    clear[:, :8] = 1
    for backdrop, top, bottom in [
        ("colour", [1, 1, 1], [0, 0, 0]),
        ("blurred original", GREEN.tolist(), [0, 0, 0]),
        ("nothing", [0], [0, 0, 0, 1]),
    ]:
        result = compose(image, alpha, black, background_transparency=clear, backdrop=backdrop)
        assert result.composite[0, 0, 0, -len(top) :].tolist() == pytest.approx(top, abs=0.01)
        assert result.composite[0, -1, 0].tolist() == bottom
    opaque = compose(
        image, alpha, black, background_transparency=torch.zeros(1, 64, 64), backdrop="nothing"
    )
    assert opaque.composite[0, 0, 0].tolist() == [0, 0, 0]


def test_the_blurred_original_has_no_halo_of_the_subject():
    image, alpha, _ = disc()
    composite = compose(image, alpha, backdrop="blurred original", blur=5).composite
    assert (composite[alpha == 0] - GREEN).abs().max() < 0.01


def test_over_nothing_the_subject_can_still_be_moved_and_scaled():
    image, alpha, _ = disc()
    moved = compose(
        image, alpha, backdrop="nothing", scale=0.5, offset_x=25, offset_y=-25
    ).composite[0, ..., 3]
    assert float(moved.sum()) == pytest.approx(float(alpha.sum()) / 4, rel=0.01)
    assert (moved > 0.5).nonzero().float().mean(0).tolist() == pytest.approx([31.5, 119.5], abs=0.5)
    assert not compose(image, alpha, backdrop="nothing", offset_x=100).composite.any()


@pytest.mark.parametrize(
    ("fit", "size", "corner"),
    [
        ("cover", (128, 160), 0.25),
        ("contain", (128, 160), 1),
        ("stretch", (128, 160), 0),
        ("background's size", (50, 200), 0),
    ],
)
def test_fits(fit, size, corner):
    background = torch.full((1, 50, 200, 1), 0.25)
    background[:, :, :20] = 0
    composite = compose(*disc()[:2], background, fit=fit).composite[0]
    assert composite.shape == (*size, 3)
    assert composite[0, 0].tolist() == pytest.approx([corner] * 3, abs=1e-5)
    assert error(composite[size[0] // 2, size[1] // 2], RED) < 1e-4


def erased(image, secret):
    """With a patch across the disc's edge at alpha 0, and `secret` under it."""
    picture = torch.cat([image, torch.ones_like(image[..., :1])], dim=3)
    picture[:, 50:70, 100:140] = torch.tensor([*secret, 0])
    return picture


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"backdrop": "blurred original"},
        {"backdrop": "nothing"},
        {"backdrop": "nothing", "scale": 0.7},
        *({"fit": fit, "scale": 1.3} for fit in FITS),
    ],
)
def test_what_was_erased_from_the_picture_or_the_background_reaches_no_output(options):
    image, alpha, _ = disc()
    one, other = (
        compose(picture, alpha, picture[:, 20:] if "fit" in options else None, **options)
        for picture in (erased(image, (1.0, 0, 1)), erased(image, (0, 9.0, 0.3)))
    )
    assert all(map(torch.equal, one, other))
    assert not one.cutout[0, 50:70, 100:140, 3].any()
    assert (one.foreground - RED).abs().max() < 0.05


def test_the_foreground_holds_nothing_erased_even_if_all_of_it_was():
    picture = torch.rand(1, 9, 9, 4) * torch.tensor([1, 1, 1, 0])
    assert not estimate_foreground(picture, torch.ones(9, 9)).any()


@pytest.mark.parametrize("opacity", [1, 0.6])
def test_a_cut_outs_alpha_is_applied_once_and_its_colours_stay(opacity):
    image, alpha, _ = disc(softness=24, grain=0.03)
    cutout = torch.cat([image, opacity * alpha[..., None]], dim=3)
    for matte in (alpha, opacity * alpha):
        again = compose(cutout, matte).cutout
        torch.testing.assert_close(again[alpha > 0], cutout[alpha > 0], atol=1e-4, rtol=0)


def test_a_picture_that_is_see_through_all_over_scales_the_matte():
    image, alpha, _ = disc(softness=24)
    faint = torch.cat([image, torch.full_like(image[..., :1], 0.6)], dim=3)
    torch.testing.assert_close(compose(faint, alpha).cutout[..., 3], 0.6 * alpha)


def test_infinities_never_become_nan():
    image, alpha, _ = disc()
    wild = torch.where(alpha > 0.5, torch.inf, -torch.inf)[:, ::2, ::2]
    assert torch.equal(compose(image, wild).cutout, compose(image, wild.clamp(0, 1)).cutout)
    with pytest.raises(InputError, match="finite"):
        compose(image, alpha, offset_x=torch.nan)
