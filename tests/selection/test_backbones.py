"""Our encoders against those of transformers, on the published weights."""

import pytest
import torch
from safetensors.torch import load_file
from scenes import ASTRONAUT, read
from torch.nn import functional as F
from transformers import Dinov2WithRegistersModel, Sam2Model

from comfyui_fgi_matting import InputError, load_finder
from comfyui_fgi_matting.network.finder.dino import Dino
from comfyui_fgi_matting.network.finder.hiera import Hiera
from comfyui_fgi_matting.ops.resample import resized
from comfyui_fgi_matting.selection.backbones import DINO, FILES, SAM, SIDE, WEIGHTS


def picture(side):
    return 4 * resized(read(ASTRONAUT), (side, side))[None].movedim(-1, 1) - 2


@torch.no_grad()
def test_sams_features_are_the_published_ones(sam_folder):
    ours = Hiera(load_file(sam_folder / SAM.name / WEIGHTS), SIDE)(picture(SIDE))
    theirs = SAM.load(Sam2Model, [sam_folder], torch.float32).get_image_embeddings(picture(SIDE))
    torch.testing.assert_close(list(ours), theirs, atol=1e-3, rtol=0)


@torch.no_grad()
def test_dinos_features_are_the_published_ones(sam_folder):
    folder, image = sam_folder / DINO.name, picture(112)
    model = Dinov2WithRegistersModel.from_pretrained(folder, attn_implementation="eager")
    seen = model(image, output_hidden_states=True, output_attentions=True)
    theirs = [F.layer_norm(seen.hidden_states[layer][:, -64:], [384]).mT for layer in (8, 12)]
    theirs += [(64 * weights[:, :, 0, -64:] + 0.01).log() for weights in seen.attentions[-2:]]
    ours = Dino(load_file(folder / WEIGHTS), 112)(image)
    torch.testing.assert_close(ours.flatten(2), torch.cat(theirs, 1), atol=2e-3, rtol=0)


def test_another_models_files_are_blamed(sam_folder, tmp_path):
    (tmp_path / SAM.name).mkdir()
    for name in FILES:
        (tmp_path / SAM.name / name).symlink_to(sam_folder / DINO.name / name)
    with pytest.raises(InputError, match=r"sam2\.1-hiera-tiny are damaged"):
        load_finder(tmp_path)
