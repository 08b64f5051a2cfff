"""Pictures with known answers, for tests of every level."""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image

import comfyui_fgi_matting

SAMPLES = Path(comfyui_fgi_matting.__file__).parent / "samples"
ASTRONAUT = SAMPLES / "fgi_astronaut.jpg"
RED, GREEN = torch.tensor([0.85, 0.12, 0.1]), torch.tensor([0.1, 0.7, 0.2])

ON_ASTRONAUT = [(225, 120), (150, 330), (260, 400), (225, 45), (440, 420)]
OFF_ASTRONAUT = [(40, 80), (420, 120), (330, 50), (480, 260)]


def read(path):
    """A picture file as floats: [H,W,C], or [H,W] if it is grey."""
    return torch.from_numpy(np.array(Image.open(path))) / 255


def write(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((pixels.squeeze(0) * 255).round().byte().numpy()).save(path, **options)
    return path


def distances(height, width):
    """From the middle of a picture, [1,H,W]."""
    ys, xs = (torch.arange(side) + 0.5 - side / 2 for side in (height, width))
    return torch.hypot(ys[:, None], xs)[None]


def disc(height=128, width=160, softness=1.5, grain=0.0):
    """A red disc on green, as image [1,H,W,3], alpha [1,H,W] and trimap [1,H,W].

    Plain colours are solved for exactly, so a test of the network itself needs some `grain`.
    """
    outside = distances(height, width) - 0.3 * min(height, width)
    alpha = (0.5 - outside / softness).clamp(0, 1)
    trimap = torch.where(outside.abs() < softness + 7, 0.5, alpha)
    noise = grain * torch.randn(1, height, width, 3, generator=torch.Generator().manual_seed(0))
    return (torch.lerp(GREEN, RED, alpha[..., None]) + noise).clamp(0, 1), alpha, trimap


def clicks(positive=(), negative=()):
    lists = {"positive": positive, "negative": negative}
    return json.dumps({key: [{"x": x, "y": y} for x, y in points] for key, points in lists.items()})


def error(guess, truth):
    assert guess.shape == truth.shape
    return float((guess - truth).abs().mean())


def assert_is_astronaut(alpha):
    """Her face, hair and suit are kept, the flag and the shuttle are not, and her hair is soft."""
    assert alpha.shape == (512, 512)
    for x, y in [(225, 130), (225, 55), (130, 320), (250, 330), (200, 440)]:
        assert alpha[y - 6 : y + 6, x - 6 : x + 6].min() > 0.9, (x, y)
    for x, y in [(30, 40), (60, 150), (125, 60), (340, 100), (420, 150), (480, 40)]:
        assert alpha[y - 6 : y + 6, x - 6 : x + 6].max() < 0.1, (x, y)
    hair = alpha[:150, 130:320]
    assert ((hair > 0.1) & (hair < 0.9)).sum() > 400
