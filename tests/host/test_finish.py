import urllib.request

import pytest
import torch
from comfy_server import Node, NodeError
from scenes import disc, write

from comfyui_fgi_matting import Edge, Finish, Framing, Outline, Shadow, compose

pytestmark = pytest.mark.host

IMAGE, ALPHA, _ = disc()


def composed(**inputs):
    return Node("ComposeForeground", image=IMAGE, alpha=ALPHA, **inputs)


def test_finishing_nodes_chain_in_any_order_and_explain_themselves(comfy):
    chain = {}
    for name, inputs in {
        "FGIAddShadow": {"kind": "both"},
        "FGIFrameSubject": {"size": "96x64"},
        "FGIAdjustEdge": {"choke": 2},
        "FGIAddOutline": {"colour": "gold"},
    }.items():
        chain = {"finish": Node(name, **chain)}
        chain["finish"].inputs |= inputs
        url = f"{comfy.url}/extensions/ComfyUI-FGI-Matting/docs/{name}.md"
        with urllib.request.urlopen(url) as page:
            text = page.read().decode()
        controls = comfy.call(f"/object_info/{name}")[name]["input"]["required"]
        assert [key for key in controls if f"`{key}`" not in text] == []
    node = composed(**chain, light_wrap=0.5)
    composite, alpha = comfy.run(node[0], node[3])
    finish = Finish(Edge(2), Framing(size="96x64"), Outline(colour="gold"), Shadow("both"))
    expected = compose(IMAGE, ALPHA, finish=finish, light_wrap=0.5)
    torch.testing.assert_close(composite, expected.composite)
    torch.testing.assert_close(alpha, expected.cutout[..., 3])
    with pytest.raises(NodeError, match="through Add Shadow already"):
        comfy.run(Node("FGIAddShadow", **chain))


@pytest.mark.parametrize(("channels", "corner"), [(4, [0, 0, 1]), (3, [0, 0, 0])])
def test_load_images_two_outputs_make_a_background(comfy, channels, corner):
    path = write(comfy.base / "input" / f"scene{channels}.png", torch.zeros(1, 20, 50, channels))
    scene = Node("LoadImage", image=path.name)
    node = composed(background=scene[0], background_transparency=scene[1], colour="blue")
    assert comfy.run(node)[0, 0, 0].tolist() == corner
    path.unlink()


def test_errors_name_the_nodes_own_inputs(comfy):
    framed = Node("FGIFrameSubject", size="1:1")
    for node, words in [
        (composed(colour="255"), "`colour` is '255'"),
        (composed(background=IMAGE, background_transparency=ALPHA.mT), "`background_transparency`"),
        (
            composed(background=IMAGE, fit="background's size", finish=framed),
            "`size` and the `fit`",
        ),
    ]:
        with pytest.raises(NodeError, match=words):
            comfy.run(node)
