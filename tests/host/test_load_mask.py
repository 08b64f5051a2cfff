"""Load Mask or Trimap, on files as ComfyUI's mask editor saves them."""

import pytest
import torch
from comfy_server import Node
from scenes import disc, error, write

pytestmark = pytest.mark.host

IMAGE, ALPHA, _ = disc(60, 80, grain=0.03)
OPACITY = torch.linspace(3, -1, 80).clamp(0, 1).expand(1, 60, 80)


@pytest.fixture
def upload(comfy):
    paths = []

    def upload(name, colours, alpha=None):
        pixels = colours if alpha is None else torch.cat([colours, alpha[..., None]], 3)
        paths.append(write(comfy.base / "input" / name, pixels))
        return name

    yield upload
    for path in paths:
        path.unlink(missing_ok=True)


def test_a_photos_own_transparency_is_not_taken_for_paint(comfy, upload):
    def check(stamp, colours, alpha, mask, opacity):
        upload(f"clipspace-mask-{stamp}.png", colours, alpha)
        drawn_on = colours.index_fill(1, torch.tensor(5), 0)  # with the colour pen
        name = upload(f"clipspace-painted-masked-{stamp}.png", drawn_on, alpha)
        loaded = Node("LoadImage", image=f"{name} [input]")
        node = Node("FGILoadMask", image="fgi_astronaut_mask.png", photo=loaded, painted=loaded[1])
        found, photo = comfy.run(node[0], node[1])
        assert error(found, mask) < 0.005
        assert photo.shape[3] == 3 if opacity is None else error(photo[..., 3], opacity) < 0.002

    upload("cut-out.png", IMAGE, OPACITY)
    upload("another cut-out.png", 1 - IMAGE, ALPHA)
    upload("damaged.png", IMAGE, OPACITY)
    (comfy.base / "input" / "damaged.png").write_bytes(b"\x89PNG")
    paint, painted = ALPHA * (OPACITY > 0), OPACITY * (1 - ALPHA)
    check(1, IMAGE, painted, paint, OPACITY)
    check(2, *(each.rot90(1, (1, 2)) for each in (IMAGE, painted, paint, OPACITY)))
    check(3, IMAGE, OPACITY, OPACITY, OPACITY)  # saved with no stroke, it is its own mask
    left = ALPHA * (OPACITY == 1)
    check(4, IMAGE, 1 - left, left, OPACITY)  # cleared before painting
    for stamp, alpha in [(8, None), (9, torch.ones_like(ALPHA))]:  # the photo before it was cut
        upload("opaque.png", IMAGE, alpha)
        check(stamp, IMAGE, 1 - ALPHA, ALPHA, None)


def test_a_masks_file_that_was_edited(comfy, upload):
    white, patch = torch.ones_like(IMAGE), torch.zeros_like(ALPHA)
    patch[:, :10, :10] = 1
    upload("white on clear.png", white, ALPHA)
    greys = ALPHA[..., None].expand_as(IMAGE)
    on_clear = upload("clipspace-painted-masked-6.png", white, ALPHA + patch)  # by the eraser
    on_black = upload("clipspace-painted-masked-7.png", greys, 1 - patch)
    for mask in comfy.run(*(Node("FGILoadMask", image=name) for name in (on_clear, on_black))):
        assert error(mask, ALPHA + patch) < 0.002
