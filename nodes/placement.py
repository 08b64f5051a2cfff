"""Where the networks run and in what precision. ComfyUI decides both, by its flags and the card."""

import torch
from comfy import model_management
from comfy.model_patcher import ModelPatcher
from torch import nn


def compute_device() -> torch.device:
    """Under --novram, ComfyUI moves no weights but those of its own layers, so ours run on the CPU."""
    if model_management.vram_state == model_management.VRAMState.NO_VRAM:
        return torch.device("cpu")
    return model_management.get_torch_device()


def host_precision() -> str:
    """What `auto` stands for here. ComfyUI cannot tell which CPUs have a fast half precision."""
    if model_management.should_use_fp16(device := compute_device()):
        return "fp16"
    return "auto" if device.type == "cpu" and not model_management.FORCE_FP32 else "fp32"


def spare_bytes() -> int:
    """The device's free memory, less what ComfyUI leaves to other programs, as by --reserve-vram."""
    device = compute_device()
    reserved = 0 if device.type == "cpu" else model_management.extra_reserved_memory()
    return int(model_management.get_free_memory(device) - reserved)


def managed(network: nn.Module) -> ModelPatcher:
    """Hand a network to ComfyUI, which moves it to the device and off it as memory allows."""
    resting = model_management.unet_offload_device()
    return ModelPatcher(network.to(resting), load_device=compute_device(), offload_device=resting)
