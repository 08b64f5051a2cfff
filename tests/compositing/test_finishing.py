import pytest
import torch
from hypothesis import given
from hypothesis import strategies as some
from scenes import GREEN, RED, disc, distances, error

from comfyui_fgi_matting import Edge, Finish, Framing, InputError, Outline, Shadow, compose
from comfyui_fgi_matting.compositing.extent import extent_of
from comfyui_fgi_matting.compositing.finishing import finished
from comfyui_fgi_matting.compositing.options import BACKDROPS, SHADOWS, Scene
from comfyui_fgi_matting.ops.resample import resized

IMAGE, ALPHA, _ = disc()
RADIUS = 38.4


def block(rows, columns):
    alpha = torch.zeros(1, 128, 160)
    alpha[:, slice(*rows), slice(*columns)] = 1
    return alpha


def clear(alpha, **parts):
    """The composite's alpha over nothing."""
    return compose(IMAGE, alpha, finish=Finish(**parts), backdrop="nothing").composite[..., 3]


def box(alpha):
    rows, columns = (alpha > 0.5).nonzero().T
    return [int(end) for end in (rows.min(), rows.max() + 1, columns.min(), columns.max() + 1)]


@pytest.mark.parametrize("choke", [-6, -0.5, 1, 2.5])
def test_choke_moves_the_edge_by_pixels_and_brings_no_background_back(choke):
    cutout = compose(IMAGE, ALPHA, finish=Finish(edge=Edge(choke, feather=2))).cutout
    assert float(cutout[..., 3].sum() / torch.pi) ** 0.5 == pytest.approx(RADIUS - choke, abs=0.3)
    assert (cutout[..., :3] - RED).abs().max() < 0.05
    assert cutout[0, 64, 80, 3] == 1


def test_levels_feather_and_the_frame():
    ramp = torch.linspace(0, 1, 160).expand(1, 128, 160)
    levelled = clear(ramp, edge=Edge(black_point=0.2, white_point=0.7))
    torch.testing.assert_close(levelled, ((ramp - 0.2) / 0.5).clamp(0, 1))
    soft = clear(block((64, 128), (0, 160)), edge=Edge(choke=2, feather=20))[0]
    assert (soft[-1] == 1).all()
    assert soft[[56, 76], 0].tolist() == pytest.approx([0.17, 0.85], abs=0.02)  # a sigma each way


@pytest.mark.parametrize(
    ("framing", "size", "place"),
    [
        (Framing(padding=0), (20, 40), [0, 20, 0, 40]),
        (Framing(padding=10), (28, 48), [4, 24, 4, 44]),
        (Framing(padding=10, size="1:1"), (48, 48), [14, 34, 4, 44]),
        (Framing(padding=10, size="96 X 200"), (200, 96), [80, 120, 8, 88]),
        (Framing(crop=False, padding=0, size="1:1"), (160, 160), [18, 38, 100, 140]),
    ],
)
def test_framing(framing, size, place):
    alpha = clear(block((2, 22), (100, 140)).clamp(min=0.03), framing=framing)[0]
    assert (alpha.shape, box(alpha)) == (size, place)


def test_a_bust_stays_on_the_bottom_edge_unless_it_is_a_sticker():
    bust, framing = block((60, 128), (50, 90)), Framing(size="77x301")
    assert clear(bust, framing=framing)[0, -1, 38] == 1
    assert not clear(bust, framing=Framing(), outline=Outline())[0, -1].any()
    assert box(clear(torch.ones(1, 128, 160), framing=Framing())[0]) == [8, 136, 8, 168]


def test_a_clip_has_one_crop_whether_it_is_finished_whole_or_in_parts():
    alphas = torch.cat([block((9, 29), (10, 40)), 0 * ALPHA, block((50, 90), (70, 90))])
    finish = Finish(framing=Framing(padding=20), outline=Outline(5), shadow=Shadow(opacity=0.2))
    whole = compose(IMAGE, alphas, finish=finish, backdrop="nothing")
    assert [box(whole.composite[n, ..., 3]) for n in (0, 2)] == [[8, 32, 8, 42], [49, 93, 68, 92]]
    assert not whole.composite[1, ..., 3].any()
    extent = extent_of(alphas[2:], extent_of(alphas[:2]))
    for cutout, expected in zip(whole.cutout, whole.composite, strict=True):
        part = finished(cutout[None], IMAGE, finish, Scene("nothing"), extent=extent)
        assert torch.equal(part.composite[0], expected)


@pytest.mark.parametrize("side", [128, 1400])
def test_an_outline_is_a_sharp_even_band_at_any_size(side):
    image, alpha, _ = disc(side, side)
    finish = Finish(outline=Outline(10, "blue"))
    sticker = compose(image, alpha, finish=finish, backdrop="nothing").composite
    outside, slack = distances(side, side) - 0.36 * side, 1.3 + side / 700
    assert not sticker[outside > slack][:, 3].any()
    assert (sticker[(outside < -slack) & (alpha == 0)] == torch.tensor([0, 0, 1, 1])).all()
    assert ((sticker[..., 3] > 0) & (sticker[..., 3] < 1)).sum() < 3 * side
    assert torch.equal(sticker[alpha == 1][:, :3], image[alpha == 1])


def test_where_shadows_fall():
    square = block((30, 80), (50, 100))
    hard = clear(square, shadow=Shadow("drop", 0.4, softness=0, distance=10, angle=180))
    torch.testing.assert_close(hard, square.maximum(0.4 * block((30, 80), (45, 95))))
    contact = (clear(square, shadow=Shadow("contact", softness=8)) - square)[0]
    assert contact[80, 75] > 0.5 > contact[83, 75] > 0
    assert not contact[:50].any()


@pytest.mark.parametrize("kind", SHADOWS)
def test_a_shadow_scales_with_the_subject_and_the_crop_leaves_room_for_it(kind):
    finish = Finish(shadow=Shadow(kind, softness=6))
    small, large = (
        compose(*disc(side, side)[:2], finish=finish).composite[0] for side in (200, 800)
    )
    assert error(resized(large, small.shape[:2]), small) < 0.002
    tight = clear(ALPHA, framing=Framing(padding=0), shadow=finish.shadow)[0]
    assert max(tight[[0, -1]].max(), tight[:, [0, -1]].max()) < 0.004


def test_a_see_through_result_laid_on_a_colour_is_the_result_on_that_colour():
    finish = Finish(Edge(feather=3), Framing(), Outline(colour="teal"), Shadow("both"))
    rgba = compose(IMAGE, ALPHA, finish=finish, backdrop="nothing").composite
    flat = compose(IMAGE, ALPHA, finish=finish).composite
    torch.testing.assert_close(torch.lerp(torch.ones(3), rgba[..., :3], rgba[..., 3:]), flat)


def test_light_wraps_only_the_inside_of_the_edge_and_only_from_a_background():
    plain, lit = (compose(IMAGE, ALPHA, colour="blue", light_wrap=w).composite for w in (0, 1))
    gain, depth = lit - plain, RADIUS - distances(128, 160)
    assert gain[(depth > 0.8) & (depth < 1.5)][:, 2].min() > 0.1
    assert not gain[(ALPHA == 0) | (depth > 10)].any()
    assert 0 <= gain[..., :2].min() <= gain[..., :2].max() < 0.03
    alone = compose(IMAGE, ALPHA, backdrop="nothing", light_wrap=1)
    assert (alone.composite - alone.cutout)[ALPHA > 0].abs().max() < 0.02


def test_the_blurred_original_follows_the_crop_and_goes_on_past_the_picture():
    image = torch.cat([IMAGE, torch.zeros_like(IMAGE)], dim=2)
    alpha = torch.cat([ALPHA, 0 * ALPHA], dim=2)
    finish = Finish(framing=Framing(size="1:3"))
    composite = compose(image, alpha, finish=finish, backdrop="blurred original").composite
    assert (composite[0, [0, -1]] - GREEN).abs().max() < 0.01


@given(
    size=some.tuples(some.integers(1, 40), some.integers(1, 40)),
    framing=some.none()
    | some.builds(
        Framing, some.booleans(), some.floats(0, 200), some.sampled_from(["", "1x1", "90x3", "1:9"])
    ),
    outline=some.none() | some.builds(Outline, some.floats(0, 25)),
    shadow=some.none()
    | some.builds(Shadow, some.sampled_from(SHADOWS), softness=some.floats(0, 25)),
    choke=some.floats(-50, 50),
    backdrop=some.sampled_from(BACKDROPS),
    scale=some.floats(0.01, 3),
    offset=some.floats(-100, 100),
)
def test_any_options_give_a_picture(size, framing, outline, shadow, choke, backdrop, scale, offset):
    image, alpha, _ = disc(*size)
    finish = Finish(Edge(choke / 10, 1), framing, outline, shadow)
    scene = {"backdrop": backdrop, "scale": scale, "offset_y": offset, "light_wrap": 1}
    composite = compose(image, alpha, finish=finish, **scene).composite
    assert 0 <= composite.min() <= composite.max() <= 1


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Framing(size="1024"), "`size` is '1024'"),
        (lambda: Framing(size="0x5"), "`size` is '0x5'"),
        (lambda: Framing(size="90000x90000"), "`size` is 90000x90000, over the limit"),
        (lambda: clear(ALPHA, framing=Framing(size="1:999999")), "`size`, the canvas is"),
        (lambda: compose(IMAGE, ALPHA, scale=999), "`scale`, the subject is"),
        (lambda: Edge(black_point=0.6, white_point=0.6), "`black_point` must be below"),
        (lambda: Outline(width=-1), "`width` is -1. It must be from 0 to 25"),
        (lambda: Shadow("long"), "`kind` is 'long'"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(InputError, match=words):
        make()
