"""Which device to run on, and in what precision."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import torch
from torch import nn

from ..errors import InputError

Result = TypeVar("Result")
PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
BROKEN_FP16 = re.compile(r"GTX 16|MX[45]50|CMP 30HX|\bT(400|5[05]0|600|1[02]00|2000)")
"""Turing cards without tensor cores claim fp16, but their convolutions return NaN."""


def choose_device(name: str | torch.device = "auto") -> torch.device:
    if name == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"The device {name!r} cannot be used here. Try auto or cpu.") from error


def choose_dtype(device: torch.device, precision: str = "auto") -> torch.dtype:
    """`auto` is half precision where the hardware has it, since emulating it is slower than fp32."""
    if precision in PRECISIONS:
        return PRECISIONS[precision]
    if precision != "auto":
        raise InputError(f"Precision must be auto, fp32, bf16 or fp16, not {precision!r}.")
    if device.type == "cuda":
        has_fp16 = torch.cuda.get_device_capability(device) >= (7, 0)
        is_sound = not BROKEN_FP16.search(torch.cuda.get_device_name(device))
        return torch.float16 if has_fp16 and is_sound else torch.float32
    if device.type == "mps":
        return torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def without_autocast(device: torch.device) -> AbstractContextManager[object]:
    """DirectML has no autocast, and fails even when it is asked to switch it off."""
    is_on = torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)
    return torch.autocast(device.type, enabled=False) if is_on else nullcontext()


def has_every_operation(device: torch.device) -> bool:
    """MPS and DirectML lack some, such as filtered resizing and pooling to any size."""
    return device.type not in ("mps", "privateuseone")


def is_out_of_memory(error: Exception) -> bool:
    """Of torch's devices, only CUDA has an exception class for it."""
    phrases = r"out of memory|can't allocate memory|not enough (GPU video )?memory|bad_alloc"
    return isinstance(error, MemoryError) or bool(re.search(phrases, str(error)))


def with_help_of(
    device: torch.device | None, home: torch.device, work: Callable[[torch.device], Result]
) -> Result:
    """Do the work on `device`, or at `home` if that lacks the operations or the memory."""
    if device is not None and device != home and has_every_operation(device):
        try:
            return work(device)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
    return work(home)
