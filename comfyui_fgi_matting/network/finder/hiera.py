"""The image encoder of SAM 2.1 tiny (Ravi et al., 2024), for one size of picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder_block import EncoderBlock, Weights, renamed

STAGE_WIDTHS, HEAD_WIDTH = (96, 192, 384, 768), 96
WINDOWS = ((8,), (8, 4), (4, 14, 0, 14, 0, 14, 0), (14, 7))
"""Of each stage's blocks. They fit a picture whose side is a multiple of 224."""
LEVEL_WIDTHS = (32, 64, 256, 256)
LAYERS = {
    "norm": "layer_norm1",
    "qkv": "attn.qkv",
    "out": "attn.proj",
    "mlp_norm": "layer_norm2",
    "up": "mlp.proj_in",
    "down": "mlp.proj_out",
}


class Hiera(nn.Module):
    def __init__(self, stored: Weights, side: int) -> None:
        """`stored` is the published file, and `side` the picture's in pixels."""
        super().__init__()
        first, grid = STAGE_WIDTHS[0], side // 4
        with torch.device("meta"):
            self.embed = nn.Conv2d(3, first, 7, 4, 3)
            self.positions = nn.Parameter(torch.empty(1, grid, grid, first))
            self.stages = nn.ModuleList(map(_stage, STAGE_WIDTHS, WINDOWS))
            self.levels = nn.ModuleList(map(nn.Linear, STAGE_WIDTHS, LEVEL_WIDTHS))
        self.load_state_dict(_converted(stored, grid), assign=True)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What SAM's decoder reads of normalised pictures [B,3,side,side], at strides 4, 8 and 16."""
        places, levels = self.embed(image).movedim(1, -1).contiguous() + self.positions, []
        for stage, level in zip(self.stages, self.levels, strict=True):
            places = stage(places)
            levels.append(level(places).movedim(-1, 1))
        fine, middle, coarse, top = levels
        return fine, middle, coarse + F.interpolate(top, scale_factor=2)


def _stage(width: int, windows: tuple[int, ...]) -> nn.Sequential:
    inputs = [max(width // 2, STAGE_WIDTHS[0])] + [width] * (len(windows) - 1)
    heads = width // HEAD_WIDTH
    return nn.Sequential(
        *(EncoderBlock(n, width, heads, w) for n, w in zip(inputs, windows, strict=True))
    )


def _converted(stored: Weights, grid: int) -> Weights:
    """With the positions laid out, and each level's linear layers multiplied into one."""
    trunk = "vision_encoder.backbone."
    layers = {"embed": f"{trunk}patch_embed.projection"}
    blocks = [(stage, n) for stage, windows in enumerate(WINDOWS) for n in range(len(windows))]
    for index, (stage, n) in enumerate(blocks):
        for new, old in (LAYERS | {"widen": "proj"} if stage and not n else LAYERS).items():
            layers[f"stages.{stage}.{n}.{new}"] = f"{trunk}blocks.{index}.{old}"
    state = renamed(stored, layers)
    positions = F.interpolate(stored[f"{trunk}pos_embed"], grid, mode="bicubic")
    positions += stored[f"{trunk}pos_embed_window"].tile(grid // 8, grid // 8)
    state["positions"] = positions.movedim(1, -1).contiguous()
    for level in range(4):
        weight, bias = _linear(stored, f"vision_encoder.neck.convs.{3 - level}")
        if level < 2:
            outer, offset = _linear(stored, f"mask_decoder.conv_s{level}")
            weight, bias = outer @ weight, outer @ bias + offset
        if level == 2:
            bias = bias + stored["no_memory_embedding"].flatten()
        state |= {f"levels.{level}.weight": weight, f"levels.{level}.bias": bias}
    return state


def _linear(stored: Weights, convolution: str) -> tuple[Tensor, Tensor]:
    return stored[f"{convolution}.weight"].flatten(1), stored[f"{convolution}.bias"]
