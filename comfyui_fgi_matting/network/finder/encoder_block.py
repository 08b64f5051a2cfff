"""The transformer block of both frozen encoders, and filling one from a published file."""

from torch import Tensor, nn
from torch.nn import functional as F

Weights = dict[str, Tensor]


class EncoderBlock(nn.Module):
    """Attention within square windows, or everywhere if `window` is 0, and then an MLP.

    A block that widens its features also halves their size, by pooling the queries.
    """

    def __init__(self, inputs: int, width: int, heads: int, window: int = 0) -> None:
        super().__init__()
        self.heads, self.window = heads, window
        self.norm, self.mlp_norm = nn.LayerNorm(inputs, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.out = nn.Linear(inputs, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.widen = nn.Linear(inputs, width) if inputs != width else None

    def forward(self, places: Tensor) -> Tensor:
        """[B,H,W,C] in and out. Windows must fit H and W exactly."""
        normed = self.norm(places)
        across = places.shape[2] // self.window if self.window else 1
        queries, keys, values = self.qkv(_cut(normed, across)).chunk(3, -1)
        if self.widen:
            places, queries = _pooled(self.widen(normed)), _pooled(queries)
        asking, keys, values = map(self._by_head, (queries, keys, values))
        attended = F.scaled_dot_product_attention(asking, keys, values)
        attended = _joined(attended.transpose(1, 2).reshape(queries.shape), across)
        places = self.out(attended).add_(places)
        return self.down(F.gelu(self.up(self.mlp_norm(places)))).add_(places)

    def gaze(self, places: Tensor) -> Tensor:
        """[B,heads,HW]: where the first place looks. The fused kernel does not tell."""
        normed, width = self.norm(places), self.out.in_features
        weights, biases = self.qkv.weight.split(width), self.qkv.bias.split(width)
        query = self._by_head(F.linear(normed[:, :1, :1], weights[0], biases[0])).float()
        keys = self._by_head(F.linear(normed, weights[1], biases[1])).float()
        return (query @ keys.mT / query.shape[3] ** 0.5).softmax(3)[:, :, 0]

    def _by_head(self, places: Tensor) -> Tensor:
        return places.flatten(1, 2).unflatten(2, (self.heads, -1)).transpose(1, 2)


def renamed(stored: Weights, layers: dict[str, str]) -> Weights:
    """The weight and bias of each layer. `layers` maps our names to the file's."""
    return {
        f"{ours}.{part}": stored[f"{theirs}.{part}"]
        for ours, theirs in layers.items()
        for part in ("weight", "bias")
    }


def _cut(places: Tensor, across: int) -> Tensor:
    """[B,H,W,C] as a batch of `across` by `across` windows."""
    windows = places.unflatten(2, (across, -1)).unflatten(1, (across, -1))
    return windows.transpose(2, 3).flatten(0, 2)


def _joined(windows: Tensor, across: int) -> Tensor:
    return windows.unflatten(0, (-1, across, across)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def _pooled(places: Tensor) -> Tensor:
    rows = places[:, ::2].maximum(places[:, 1::2])
    return rows[:, :, ::2].maximum(rows[:, :, 1::2])
