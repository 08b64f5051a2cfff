import pytest
import torch
from scenes import GREEN, RED, disc

from comfyui_fgi_matting.alpha.plate import NEAR, Plate
from comfyui_fgi_matting.guidance.trimap import Trimap
from comfyui_fgi_matting.network.palette import palette_cues, palette_of

BLUE = torch.tensor([0.1, 0.2, 0.9])


def sides_showing(colour, palette):
    """Whether the subject's marks hold the colour, and whether the background's do."""
    cues = palette_cues(colour.view(1, 3, 1, 1), palette, 1)
    return (cues.flatten() > 0).tolist()


def test_a_colour_belongs_to_the_side_that_is_marked_on_it():
    image, _, trimap = disc(grain=0.01)
    image[trimap == 0.5] = BLUE
    palette = palette_of(image.movedim(-1, 1), trimap[None])
    assert palette.sum(1).flatten().tolist() == pytest.approx([1, 1], abs=0.01)
    assert sides_showing(RED, palette) == [True, False]
    assert sides_showing(GREEN + 0.03, palette) == [False, True]
    assert sides_showing(BLUE, palette) == [False, False]


def test_each_picture_of_a_batch_has_its_own_and_folding_keeps_every_pixel():
    random = torch.Generator().manual_seed(0)
    image = 1.4 * torch.rand(2, 3, 6, 8, generator=random) - 0.2
    guidance = torch.randint(3, (2, 1, 6, 8), generator=random) / 2
    folded = palette_cues(image, palette_of(image, guidance), 2)
    for own, marks, cues in zip(image[:, None], guidance[:, None], folded, strict=True):
        [plain] = palette_cues(own, palette_of(own, marks), 1)
        assert torch.equal(cues[4:6], plain[:, 1::2, ::2])


def test_a_window_knows_colours_from_all_along_the_band_and_from_nowhere_else():
    picture, guidance = GREEN.repeat(600, 200, 1), torch.zeros(600, 200)
    picture[:, :20], guidance[:, :20], guidance[:, 20:40] = RED, 1, 0.5
    picture[500:, 40:], picture[:, 50 + NEAR :] = BLUE, 1
    window = Plate(picture, Trimap.read(guidance, (600, 200))).with_palette()[:64, :64]
    assert sides_showing(BLUE, window.palette) == [False, True]
    assert sides_showing(torch.ones(3), window.palette) == [False, False]
