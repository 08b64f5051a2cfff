"""The network: one class, shaped by an `Architecture`."""

from .architecture import PRESETS, Architecture
from .unet import SFMNet

__all__ = ["PRESETS", "Architecture", "SFMNet"]
