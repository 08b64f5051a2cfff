"""Convolutions in 8-bit integers, which an x86 CPU runs about twice as fast as in fp32."""

import math
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

NARROWEST = 32
"""Channels. The narrower layers are those that read a mask or write alpha, and must stay exact."""
LARGEST_WEIGHT = 63
"""AVX2 adds two products in 16 bits, which larger weights could overflow."""
STEPS = 254
AS_FP32 = 1.0, 0, torch.float32, "none", (), ""

_packed: WeakKeyDictionary[nn.Module, tuple[Tensor, Tensor, Tensor]] = WeakKeyDictionary()
"""Kept outside the layers, since oneDNN's tensors cannot be copied or saved."""


def has_int8() -> bool:
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and torch.backends.mkldnn.is_available()


def use_int8(network: nn.Module, *exact: nn.Module) -> None:
    """For inference: the weights must not change afterwards. The `exact` parts stay in fp32."""
    spared = {layer for part in exact for layer in part.modules()}
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer not in spared:
            outputs, inputs, side, _ = layer.weight.shape
            if side == 3 and min(inputs, outputs) >= NARROWEST:
                layer.__class__ = Int8Conv


class Int8Conv(nn.Conv2d):
    """Takes and gives fp32. Each input is rounded by its own range, so nothing is calibrated."""

    def forward(self, features: Tensor) -> Tensor:
        if not features.is_cpu or features.dtype != torch.float32:
            return super().forward(features)
        # In the order of memory, or the reduction makes a copy.
        low, high = map(float, torch.aminmax(features.movedim(1, -1)))
        if not math.isfinite(high - low):  # rounding would hide that the weights are broken
            return super().forward(features)
        step = max(max(high, 0) - min(low, 0), 1e-6) / STEPS
        zero = math.ceil(-min(low, 0) / step)
        # By way of int16, since torch does not vectorise the direct conversion.
        rounded = torch.add(torch.tensor(zero + 0.5), features, alpha=1 / step).short().byte()
        return torch.ops.onednn.qconv2d_pointwise(
            rounded, step, zero, *self._weights(), self.bias, *self._geometry(), *AS_FP32
        )

    def _geometry(self) -> tuple[object, ...]:
        return self.stride, self.padding, self.dilation, self.groups

    def _weights(self) -> tuple[Tensor, Tensor, Tensor]:
        """Packed for oneDNN, with each filter's scale and zero."""
        if self not in _packed:
            weight = self.weight.detach().contiguous()
            scales = weight.abs().amax((1, 2, 3)).clamp(min=1e-9) / LARGEST_WEIGHT
            rounded = weight.div(scales[:, None, None, None]).round_().to(torch.int8)
            packed = torch.ops.onednn.qconv_prepack(rounded, scales, 1.0, 0, *self._geometry())
            _packed[self] = packed, scales, torch.zeros_like(scales, dtype=torch.long)
        return _packed[self]
