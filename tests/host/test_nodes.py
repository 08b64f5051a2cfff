"""How the pack sits in ComfyUI."""

import json
import urllib.request

import pytest
import torch
from comfy_server import ROOT, Node
from scenes import RED, disc, error

from comfyui_fgi_matting.network.weights import SHIPPED, read_weights, write_weights

pytestmark = pytest.mark.host

PUBLIC = """LoadFGIModel FGILoadMask ClickGuidance ScribbleGuidance TrimapFromMask FindSubject FGIMatte
FGIVideoMatte ComposeForeground"""
IMAGE, ALPHA, TRIMAP = disc(grain=0.03)


def drawn(width, *marks):
    return json.dumps({"version": 2, "width": width, "height": 128, "marks": marks})


@pytest.mark.parametrize("name", PUBLIC.split())
def test_every_node_explains_itself(comfy, name):
    info = comfy.call(f"/object_info/{name}")[name]
    inputs = info["input"]["required"] | info["input"].get("optional", {})
    assert all(options["tooltip"] for _, options in inputs.values())
    assert all(info["output_tooltips"])
    tips = [
        info["description"],
        *info["output_tooltips"],
        *(i[1]["tooltip"] for i in inputs.values()),
    ]
    assert [tip for tip in tips if "{" in tip] == []  # JSON belongs in the help
    assert {"FGI", "matting", "cutout", "transparent", "rembg"} <= set(info["search_aliases"])
    with urllib.request.urlopen(
        f"{comfy.url}/extensions/ComfyUI-FGI-Matting/docs/{name}.md"
    ) as page:
        text = page.read().decode()
    assert [key for key in inputs if f"`{key}`" not in text] == []


def test_templates_are_listed_with_thumbnails(comfy):
    names = comfy.call("/workflow_templates")["ComfyUI-FGI-Matting"]
    assert sorted(names) == sorted(path.stem for path in (ROOT / "workflows").glob("*.jpg"))


def test_the_loader_lists_only_weights_and_notices_new_contents(comfy):
    folder, weights = comfy.base / "models" / "fgi_matting", read_weights(SHIPPED)
    (folder / "README.txt").write_text("weights go here")
    write_weights(folder / "mine.safetensors", weights)
    options = comfy.call("/object_info/LoadFGIModel")["LoadFGIModel"]["input"]["required"][
        "model_name"
    ][1]
    assert options["options"] == ["fgi-small (built in)", "mine.safetensors"]

    node = Node(
        "FGIMatte",
        model=Node("LoadFGIModel", model_name="mine.safetensors"),
        image=IMAGE,
        guidance=TRIMAP,
    )
    assert error(comfy.run(node), ALPHA) < 0.004
    weights.network.head.out.conv.bias.data[:4] += 100
    write_weights(folder / "mine.safetensors", weights)
    assert (comfy.run(node)[TRIMAP == 0.5] == 1).all()
    (folder / "mine.safetensors").unlink()


def test_guidance_chains_and_coordinates_pass_through(comfy):
    first = Node(
        "ClickGuidance",
        image=IMAGE,
        positive_coords='[{"x": 80, "y": 64}]',
        negative_coords='[{"x": 5, "y": 6}]',
    )
    painted = torch.zeros(1, 128, 160)
    painted[:, 60:70] = 1
    second = Node("ScribbleGuidance", image=IMAGE, guidance=first, background_mask=painted)
    third = Node("ClickGuidance", image=IMAGE, guidance=second, positive_coords=first[2])
    one, two, three, negative = comfy.run(first, second, third, first[2])
    assert json.loads(negative) == [{"x": 5, "y": 6}]
    assert [[g[0, 64, 80], g[0, 6, 5]] for g in (one, two, three)] == [[1, 0], [0, 0], [0, 1]]


def test_the_band_follows_a_strand_only_if_the_image_is_connected(comfy):
    image = IMAGE.clone()
    image[0, 64, 110:140] = RED
    plain, followed = comfy.run(
        Node("TrimapFromMask", mask=ALPHA), Node("TrimapFromMask", mask=ALPHA, image=image)
    )
    assert (plain[0, 64, 124:136] == 0).all()
    assert (followed[0, 64, 124:136] == 0.5).all()


def test_a_detectors_box_finds_the_subject_with_no_download(comfy):
    box = Node("PrimitiveBoundingBox", x=40, y=24, width=80, height=80)
    found = Node("FindSubject", image=IMAGE, bboxes=box, sam_model="none (no download)")
    alpha = comfy.run(Node("FGIMatte", model=Node("LoadFGIModel"), image=IMAGE, guidance=found))
    assert error(alpha, ALPHA) < 0.004


def test_a_drawn_box_chooses_the_subject_and_its_mask_is_refined(comfy):
    pair = torch.cat([IMAGE, IMAGE], dim=2)
    editor = Node(
        "ClickGuidance",
        image=pair,
        marks=drawn(320, {"label": "subject", "box": [200, 24, 280, 104]}),
    )
    found = Node("FindSubject", image=pair, bboxes=editor[3], sam_model="none (no download)")
    alpha = comfy.run(Node("FGIMatte", image=pair, guidance=editor, mask=found[1]))
    assert error(alpha, torch.cat([0 * ALPHA, ALPHA], dim=2)) < 0.004


def test_the_unknown_brush_reopens_what_was_settled(comfy):
    image = IMAGE.clone()
    image[0, 8:14, 135:150] = RED  # a stray piece, which the mask lacks
    stroke = {"label": "unknown", "radius": 8, "path": [135, 11, 150, 11]}
    marks = drawn(160, {"label": "subject", "click": [80, 64]}, stroke)
    painted = Node("ScribbleGuidance", image=image, marks=marks)
    chained = Node("ClickGuidance", image=image, guidance=painted)
    plain, reopened, trimap = comfy.run(
        Node("FGIMatte", image=image, mask=ALPHA),
        Node("FGIMatte", image=image, mask=ALPHA, guidance=chained),
        Node("FindSubject", image=image, guidance=painted, sam_model="none (no download)"),
    )
    assert plain[0, 8:14, 138:148].max() < 0.1
    assert reopened[0, 10:12, 138:148].mean() > 0.5
    assert (trimap[0, 5:17, 135:150] == 0.5).all()


def test_a_run_from_the_cache_still_has_its_inputs_held(comfy):
    """Caches that keep several runs repeat an old token, without running the editor."""

    def token(text):
        editor = Node(
            "ScribbleGuidance", image=Node("LoadImage", image="fgi_coffee.jpg"), marks=text
        )
        events = list(comfy.events(editor))
        return next(
            d["output"]["fgi_held"][0] for kind, d in events if kind == "executed" and d["output"]
        )

    token("")
    # More editors than are remembered for being recent.
    comfy.run(*(Node("ScribbleGuidance", image=torch.zeros(1, 8, 8, 3)) for _ in range(17)))
    assert comfy.run(Node("FGIHeldInput", token=token(""), name="image")).shape == (1, 400, 600, 3)


def test_a_long_clip_shows_progress_and_can_be_interrupted(comfy):
    image, _, trimap = disc(1080, 1920)
    node = Node(
        "FGIMatte", model=Node("LoadFGIModel"), image=image.expand(300, -1, -1, -1), guidance=trimap
    )

    shares, kinds = [], set()
    for kind, data in comfy.events(node):
        kinds.add(kind)
        if kind == "progress":
            shares.append(data["value"] / data["max"])
            comfy.call("/interrupt", {})
    assert "execution_interrupted" in kinds
    assert 0 <= shares[0] <= shares[-1] < 0.1
