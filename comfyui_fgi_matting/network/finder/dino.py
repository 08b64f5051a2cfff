"""DINOv2-small with registers (Oquab et al., 2023; Darcet et al., 2023), for one size of picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .encoder_block import EncoderBlock, Weights, renamed

WIDTH, HEADS, DEPTH, PATCH, LEADING_TOKENS = 384, 6, 12, 14, 5
READ_AFTER, GAZE_IN = (7, 11), (10, 11)
"""The blocks whose patches, and whose class token's attention, the head was trained on."""


class Dino(nn.Module):
    def __init__(self, stored: Weights, side: int) -> None:
        """`stored` is the published file, and `side` the picture's in pixels."""
        super().__init__()
        grid = side // PATCH
        with torch.device("meta"):
            self.embed = nn.Conv2d(3, WIDTH, PATCH, PATCH)
            self.leading = nn.Parameter(torch.empty(1, LEADING_TOKENS, WIDTH))
            self.positions = nn.Parameter(torch.empty(1, WIDTH, grid, grid))
            self.blocks = nn.ModuleList(EncoderBlock(WIDTH, WIDTH, HEADS) for _ in range(DEPTH))
        self.load_state_dict(_converted(stored, grid), assign=True)

    def forward(self, image: Tensor) -> Tensor:
        """`Features.semantic` in float32, of a normalised picture [1,3,side,side]."""
        patches = self.embed(image) + self.positions
        tokens = torch.cat([self.leading, patches.flatten(2).mT], 1)[:, None]
        layers, gazes = [], []
        for index, block in enumerate(self.blocks):
            if index in GAZE_IN:
                gaze = block.gaze(tokens)[..., LEADING_TOKENS:].mT  # type: ignore[operator]
                gazes.append((gaze * gaze.shape[1] + 0.01).log())
            tokens = block(tokens)
            if index in READ_AFTER:
                layers.append(F.layer_norm(tokens[:, 0, LEADING_TOKENS:].float(), [WIDTH]))
        return torch.cat(layers + gazes, 2).unflatten(1, patches.shape[2:]).movedim(-1, 1)


def _converted(stored: Weights, grid: int) -> Weights:
    """With the positions resized, the three projections joined and the layer scales folded in."""
    own, positions = stored["embeddings.position_embeddings"].tensor_split([1], 1)
    positions = positions.unflatten(1, (37, 37)).movedim(-1, 1)
    leading = [stored["embeddings.cls_token"] + own, stored["embeddings.register_tokens"]]
    state = renamed(stored, {"embed": "embeddings.patch_embeddings.projection"}) | {
        "leading": torch.cat(leading, 1),
        "positions": F.interpolate(positions, grid, mode="bicubic", antialias=True),
    }
    for index in range(DEPTH):
        ours, theirs = f"blocks.{index}.", f"encoder.layer.{index}."
        plain = {"norm": "norm1", "mlp_norm": "norm2", "up": "mlp.fc1"}
        state |= renamed(stored, {ours + new: theirs + old for new, old in plain.items()})
        for part in ("weight", "bias"):
            three = (f"{theirs}attention.attention.{n}.{part}" for n in ("query", "key", "value"))
            state[f"{ours}qkv.{part}"] = torch.cat([stored[name] for name in three])
        for new, old, number in (("out", "attention.output.dense", 1), ("down", "mlp.fc2", 2)):
            scale = stored[f"{theirs}layer_scale{number}.lambda1"]
            state[f"{ours}{new}.weight"] = scale[:, None] * stored[f"{theirs}{old}.weight"]
            state[f"{ours}{new}.bias"] = scale * stored[f"{theirs}{old}.bias"]
    return state
