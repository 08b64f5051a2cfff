"""Moving tensors between the host and a device, with as few waits for the device as can be.

Full-size planes stay on the device. Decisions are made on the host, from small copies.
"""

import torch
from torch import Tensor

RESIDENT_PIXELS = 2**25
"""One 8K frame. More would crowd a small card, so it stays where it is and is sent in parts."""


def on_host(*tensors: Tensor) -> list[Tensor]:
    """Small tensors whose values float32 can hold, all for one wait."""
    away = [tensor for tensor in tensors if not tensor.is_cpu]
    if len(away) < 2:
        return [tensor.cpu() for tensor in tensors]
    joined = torch.cat([tensor.flatten().float() for tensor in away]).cpu()
    parts = iter(joined.split([tensor.numel() for tensor in away]))
    return [t if t.is_cpu else next(parts).view(t.shape).to(t.dtype) for t in tensors]


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """On the device. Only CUDA is trusted to take it without first finishing its work."""
    return tensor.to(device, non_blocking=tensor.is_cpu and device.type == "cuda")


def resident(pictures: Tensor, device: torch.device) -> Tensor:
    """A picture or a batch, with channels last, on the device unless it is too large."""
    is_small = pictures.numel() <= RESIDENT_PIXELS * pictures.shape[-1]
    return sent(pictures, device) if is_small else pictures


def may_be(condition: Tensor) -> bool:
    """For skipping work that would change nothing. A device does the work rather than be asked."""
    return not condition.is_cpu or bool(condition)


def possible_places(plane: Tensor) -> Tensor:
    """Like `may_be`, for each place: the flat indices of those that are not 0, or on a device all."""
    if plane.is_cpu:
        return plane.flatten().nonzero()[:, 0]
    return torch.arange(plane.numel(), device=plane.device)
