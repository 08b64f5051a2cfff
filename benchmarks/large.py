"""Time, working memory and 1 px strands in a 7680x4320 picture."""

from typing import NamedTuple

import torch
from torch import Tensor

from comfyui_fgi_matting import estimate_foreground, load_model, matte, trimap_from_mask

from .memory import Peak
from .timing import once


class Scene(NamedTuple):
    image: Tensor
    alpha: Tensor
    strands: Tensor
    guidance: dict[str, Tensor]


def hairy_disc(height: int, width: int) -> Scene:
    """A grainy brown disc on a blue gradient, with 1 px strands standing out by 4% of the width."""
    centre, radius, length = torch.tensor([height // 2, width // 2]), 0.3 * height, 0.04 * width
    ys, xs = torch.arange(height) - centre[0], torch.arange(width) - centre[1]
    away = torch.hypot(ys[:, None].float(), xs.float())[None]
    angles = torch.arange(24) * torch.pi / 12 + 0.05
    along = torch.arange(radius + 2, radius + length, 0.5)
    rows, columns = (
        (middle + torch.outer(turn(angles), along)).round().long()
        for middle, turn in zip(centre, (torch.sin, torch.cos), strict=True)
    )
    strands = torch.zeros(1, height, width, dtype=torch.bool)
    strands[0, rows, columns] = True
    alpha = (radius + 2.5 - away).clamp_(0, 1).masked_fill_(strands, 1)
    sky = torch.lerp(
        torch.tensor([0.55, 0.7, 0.9]), torch.ones(3), torch.linspace(0, 0.6, height)[:, None, None]
    )
    image = torch.lerp(sky, torch.tensor([0.3, 0.17, 0.1]), alpha[..., None])
    # Without grain, the colours would be plain enough to solve for, and the network not needed.
    grain = torch.randn(image.shape, generator=torch.Generator().manual_seed(0))
    image.add_(grain, alpha=0.02).clamp_(0, 1)
    sparse = torch.full_like(alpha, 0.5).masked_fill_(away < 20, 1)
    sparse[:, :40, :40] = 0
    guidance = {
        "thin band": trimap_from_mask(alpha, 8, 8, unit="pixels"),
        "nearly all unknown": sparse,
    }
    return Scene(image, alpha, strands, guidance)


def main() -> None:
    model, scene = load_model(device="cpu"), hairy_disc(4320, 7680)
    results: list[Tensor] = []
    for name, guidance in scene.guidance.items():
        peak = Peak()
        time = once(lambda: results.append(matte(model, scene.image, guidance)))  # noqa: B023
        alpha = results.pop()
        working = (peak.gained() - alpha.nbytes) / 1e9
        kept = float((alpha[scene.strands] > 0.5).float().mean())
        print(f"matte, {name}: {time:.1f} s, {working:.2f} GB, {kept:.0%} of strand pixels kept")
    peak = Peak()
    time = once(lambda: estimate_foreground(scene.image, scene.alpha))
    print(f"estimate_foreground: {time:.1f} s, {(peak.gained() - scene.image.nbytes) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
