"""What users really wire in, through the nodes of a real ComfyUI."""

import json

import pytest
import torch
from bad_weights import write_bad_weights
from comfy_server import Node, NodeError
from scenes import ASTRONAUT, GREEN, RED, SAMPLES, clicks, disc, error, read, write

pytestmark = pytest.mark.host

IMAGE, ALPHA, TRIMAP = disc(grain=0.03)


def matted(image=IMAGE, guidance=None, **loader):
    wired = {} if guidance is None else {"guidance": guidance}
    return Node("FGIMatte", model=Node("LoadFGIModel", **loader), image=image, **wired)


def refined(image, mask, **band):
    return matted(image, Node("TrimapFromMask", mask=mask, **band))


def clicked(marks, image=IMAGE):
    return matted(image, Node("ClickGuidance", image=image, marks=marks))


def with_alpha(image, value):
    return torch.cat([image, torch.full_like(image[..., :1], value)], dim=3)


@pytest.mark.parametrize(
    ("image", "opacity"),
    [(with_alpha(IMAGE, 0.75), 0.75), (IMAGE[..., :1], 1), (IMAGE.half(), 1)],
    ids=["rgba", "grey", "half"],
)
def test_other_channels_and_dtypes_as_picture_and_background(comfy, image, opacity):
    composed = Node(
        "ComposeForeground",
        image=image,
        alpha=matted(image, TRIMAP.to(image.dtype)),
        background=image,
    )
    composite, cutout = comfy.run(composed[0], composed[1])
    assert error(cutout[..., 3], opacity * ALPHA) < 0.004
    behind = torch.lerp(torch.ones(3), image[0, 0, 0, :3].float(), opacity)
    assert error(composite[0, 0, 0], behind) < 1e-3


def test_masks_without_a_batch_axis(comfy):
    trimap = Node("TrimapFromMask", mask=ALPHA[0])
    scribbled = Node("ScribbleGuidance", image=IMAGE, guidance=TRIMAP[0], foreground_mask=ALPHA[0])
    composed = Node("ComposeForeground", image=IMAGE, alpha=ALPHA[0])
    for result in comfy.run(trimap, scribbled, matted(guidance=TRIMAP[0]), composed):
        assert result.shape[:3] == (1, 128, 160)


def test_a_batch_of_one_is_reused_and_others_must_match(comfy):
    images, trimaps = IMAGE.repeat(3, 1, 1, 1), TRIMAP.repeat(3, 1, 1)
    for alpha in comfy.run(matted(images, TRIMAP), matted(IMAGE, trimaps)):
        assert error(alpha, ALPHA.expand(3, -1, -1)) < 0.004
    with pytest.raises(NodeError, match="`image` has 3 and `guidance` has 2"):
        comfy.run(matted(images, trimaps[:2]))


def test_guidance_of_another_size_is_scaled_and_of_another_shape_refused(comfy):
    assert error(comfy.run(matted(guidance=TRIMAP[:, ::2, ::2])), ALPHA) < 0.004
    with pytest.raises(NodeError, match="100x128 and the image is 160x128"):
        comfy.run(matted(guidance=TRIMAP[..., :100]))


def test_load_images_empty_mask_is_explained(comfy):
    loaded = Node("LoadImage", image=ASTRONAUT.name)
    for node in (
        matted(loaded, loaded[1]),
        refined(loaded, loaded[1]),
        refined(loaded, loaded[1], invert=True),
    ):
        with pytest.raises(NodeError, match="no alpha or painted mask"):
            comfy.run(node)


def test_untidy_trimaps_give_the_clean_ones_matte(comfy):
    def from_file(name, trimap, **options):
        write(comfy.base / "input" / name, trimap, **options)
        return Node("LoadImageMask", image=name, channel="red")

    greys = [torch.where(TRIMAP == 0.5, grey / 255, TRIMAP) for grey in (102, 127, 128)]
    smoothed = torch.nn.functional.avg_pool2d(TRIMAP, 3, 1, 1, count_include_pad=False)
    exact = [from_file(f"grey{index}.png", trimap) for index, trimap in enumerate(greys)]
    rough = [smoothed, from_file("lossy.jpg", greys[0], quality=80)]
    clean, *others = comfy.run(*(matted(guidance=trimap) for trimap in (TRIMAP, *exact, *rough)))
    assert all(torch.equal(alpha, clean) for alpha in others[:3])
    assert all(error(alpha, clean) < 3e-4 for alpha in others[3:])


@pytest.mark.parametrize("mask", [ALPHA.round(), ALPHA], ids=["hard", "anti-aliased"])
def test_a_plain_mask_as_guidance_points_to_the_right_input(comfy, mask):
    with pytest.raises(NodeError, match=r"Give it as `mask` instead\."):
        comfy.run(matted(guidance=mask))


def test_errors_name_the_nodes_own_inputs(comfy):
    images = IMAGE.repeat(3, 1, 1, 1)
    for node, name in [
        (Node("TrimapFromMask", mask=ALPHA.repeat(2, 1, 1), image=images), "mask"),
        (
            Node(
                "FindSubject",
                image=images,
                bboxes=torch.tensor([[[1.0, 1, 9, 9]]] * 2),
                sam_model="none (no download)",
            ),
            "bboxes",
        ),
    ]:
        with pytest.raises(NodeError, match=f"`{name}` has 2"):
            comfy.run(node)


def test_empty_full_and_unknown(comfy):
    masks = torch.cat([0 * ALPHA, ALPHA.round(), 0 * ALPHA + 1])
    alphas, unknown, unguided = comfy.run(
        refined(IMAGE, masks), matted(guidance=0 * ALPHA + 0.5), matted()
    )
    assert (alphas[0] == 0).all()
    assert error(alphas[1], ALPHA[0]) < 0.004
    assert (alphas[2] == 1).all()
    assert "the guidance leaves no subject in frames [0]" in comfy.log.read_text()
    assert torch.equal(unknown, unguided)


@pytest.mark.parametrize(
    "window",
    [
        (slice(60, 63), slice(80, 83)),
        (slice(64, 66), slice(10, 150)),
        (slice(70, 128), slice(0, 90)),
    ],
    ids=["dot", "wire", "cut by the frame"],
)
@pytest.mark.parametrize("peak", [1, 0.9])
def test_small_thin_and_cropped_subjects_survive_a_wide_band(comfy, window, peak):
    truth = torch.zeros(1, 128, 160)
    truth[0][window] = 1
    image = torch.lerp(GREEN, RED, truth[..., None])
    alpha = comfy.run(refined(image, peak * truth, inner=10, outer=10, unit="pixels"))
    assert alpha[truth == 1].min() > 0.8
    assert alpha[truth == 0].sum() < 3 + 0.1 * truth.sum()


def test_clicks_of_one_kind_work_and_bad_ones_are_refused(comfy):
    for alpha in comfy.run(clicked(clicks([(80, 64)])), clicked(clicks([], [(5, 5)]))):
        assert error(alpha, ALPHA) < 0.01
    with pytest.raises(NodeError, match=r"\(160\.5, 3\), outside the 160x128"):
        comfy.run(clicked(clicks([(160.5, 3)])))
    with pytest.raises(NodeError, match="`marks` is not valid JSON"):
        comfy.run(clicked('{"positive": '))


def test_marks_stay_on_their_features_in_a_picture_of_half_the_size(comfy):
    marks = {
        "version": 1,
        "width": 320,
        "height": 256,
        "marks": [{"label": "subject", "click": [200.5, 128.5]}],
    }
    node = Node("ClickGuidance", image=IMAGE, marks=json.dumps(marks))
    guidance, positive = comfy.run(node[0], node[1])
    assert (guidance[0] == 1).nonzero().tolist() == [[64, 100]]
    assert json.loads(positive) == [{"x": 100, "y": 64}]


@pytest.mark.parametrize("size", [(1, 1), (7, 5000), (5000, 7), (61, 333)])
def test_odd_sizes_and_values_out_of_range(comfy, size):
    image = 3 * torch.rand(1, *size, 3, generator=torch.Generator().manual_seed(0)) - 1
    chains = [
        Node(
            "ComposeForeground",
            image=pixels,
            alpha=clicked(clicks([(0, 0)]), pixels),
            backdrop="blurred original",
        )
        for pixels in (image, image.clamp(0, 1))
    ]
    wild, tame = comfy.run(*chains)
    assert wild.shape == image.shape
    assert torch.equal(wild, tame)


def test_nan_is_refused(comfy):
    image, mask = IMAGE.clone(), TRIMAP.clone()
    image[0, 70, 3, 1] = mask[0, 9, 9] = torch.nan
    for node, name in [
        (matted(image), "image"),
        (matted(IMAGE, mask), "guidance"),
        (refined(IMAGE, mask), "mask"),
    ]:
        with pytest.raises(NodeError, match=f"`{name}` holds NaN"):
            comfy.run(node)


def test_past_the_pixel_limit_nothing_is_allocated(comfy):
    image = torch.zeros(1, 1, 1, 3).expand(1, 200_000, 200_000, 3)  # 480 GB if anything copied it
    for node in (
        matted(image),
        Node("ClickGuidance", image=image),
        Node("TrimapFromMask", mask=image[..., 0]),
        Node("ComposeForeground", image=image, alpha=ALPHA),
    ):
        with pytest.raises(NodeError, match="200000x200000, over the limit of 268 megapixels"):
            comfy.run(node)


def test_no_fringe_and_white_stays_white(comfy):
    image, alpha, _ = disc(softness=24)
    moved, white = comfy.run(
        Node("ComposeForeground", image=image, alpha=alpha),
        Node("ComposeForeground", image=torch.ones_like(image), alpha=torch.full_like(alpha, 0.5)),
    )
    assert (moved - torch.lerp(torch.ones(3), RED, alpha[..., None])).abs().max() < 0.02
    assert white.min() > 0.998


def test_bad_weights_are_named_and_never_run(comfy):
    files, witness = write_bad_weights(comfy.base / "models" / "fgi_matting")
    for path in files:
        with pytest.raises(NodeError, match=f"{path.name} (is|holds)"):
            comfy.run(matted(model_name=path.name))
        path.unlink()
    assert not witness.exists()


def test_the_finder_without_a_network(comfy, hub, sam_folder):
    comfy.add_sam(sam_folder)
    pair = torch.cat([IMAGE, IMAGE], dim=2)
    guidance = Node("ClickGuidance", image=pair, marks=clicks([(80, 64), (240, 64)]))
    whole, layers = comfy.run(
        *(
            matted(
                image=pair, guidance=Node("FindSubject", image=pair, guidance=guidance, layers=on)
            )
            for on in (False, True)
        )
    )
    assert error(whole, torch.cat([ALPHA, ALPHA], dim=2)) < 0.004
    assert hub.requests == []
    assert len(layers) == 2
    assert error(layers.sum(0, keepdim=True), whole) < 0.004


def test_every_precision_looks_the_same(comfy):
    image, trimap = (
        read(ASTRONAUT)[None, :128, 128:320],
        read(SAMPLES / "fgi_astronaut_trimap.png")[:128, 128:320],
    )
    full, *halves = comfy.run(
        *(matted(image, trimap, precision=name) for name in ("fp32", "bf16", "fp16"))
    )
    for alpha in halves:
        assert (alpha - full).abs().max() < 0.1
        assert error(alpha, full) < 1 / 255
        assert alpha[alpha > 0.5].unique().diff().median() < 1 / 512
