"""Loading a network ready to matte with."""

from os import PathLike
from pathlib import Path

import torch

from ..ops.devices import choose_device, choose_dtype
from . import SFMNet
from .int8 import has_int8, use_int8
from .weights import SHIPPED, read_weights


def load_model(
    path: str | PathLike[str] | None = None,
    *,
    device: str | torch.device = "auto",
    precision: str = "auto",
) -> SFMNet:
    """The shipped weights, a file from our trainer, or one of the authors' `.pth` files.

    `device` "auto" is CUDA, else MPS, else the CPU. `precision` is "fp32", "bf16", "fp16", or
    "auto" for the fastest that the device has in hardware, which on most x86 CPUs is fp32 with the
    wide layers in int8. Raises `InputError` on a bad file.
    """
    target = choose_device(device)
    dtype = choose_dtype(target, precision)
    network = read_weights(SHIPPED if path is None else Path(path)).network
    network.fuse()
    network.to(target, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    is_plain_cpu = precision == "auto" and target.type == "cpu" and dtype == torch.float32
    if is_plain_cpu and has_int8() and network.architecture.colour_model:  # the authors' stay exact
        use_int8(network, network.encoder.stem1, network.decoder.shortcut1[0])  # these read pixels
    return network.requires_grad_(False)
