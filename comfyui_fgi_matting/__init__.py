"""Image matting from a trimap, scribbles, clicks or nothing. Tensors are shaped as in ComfyUI."""

from .errors import InputError
from .flyaways import find_flyaways
from .foreground import estimate_foreground
from .matting import matte
from .model import load_model
from .trimap import trimap_from_mask

__all__ = [
    "InputError",
    "estimate_foreground",
    "find_flyaways",
    "load_model",
    "matte",
    "trimap_from_mask",
]
