"""Image matting from a trimap, scribbles, clicks or nothing. Tensors are shaped as in ComfyUI."""

from .alpha.flyaways import find_flyaways
from .alpha.matting import matte
from .compositing.compose import compose
from .compositing.finishing import Composition
from .compositing.foreground import estimate_foreground
from .compositing.options import Edge, Finish, Framing, Outline, Shadow
from .errors import InputError
from .guidance.drawing import draw_guidance
from .guidance.from_mask import trimap_from_mask
from .io.clip import Clip
from .io.clip_reading import open_clip
from .io.clip_writing import write_clip
from .network.loading import load_model
from .pipeline import cut_out
from .selection.finder import Finder, load_finder
from .selection.subject import find_subject, subject_mask
from .selection.tracker import Tracker, load_tracker
from .video.keys import Key
from .video.marked import keys_from_marks
from .video.matting import matte_clip, stream_mattes
from .video.shots import find_shots

__all__ = [
    "Clip",
    "Composition",
    "Edge",
    "Finder",
    "Finish",
    "Framing",
    "InputError",
    "Key",
    "Outline",
    "Shadow",
    "Tracker",
    "compose",
    "cut_out",
    "draw_guidance",
    "estimate_foreground",
    "find_flyaways",
    "find_shots",
    "find_subject",
    "keys_from_marks",
    "load_finder",
    "load_model",
    "load_tracker",
    "matte",
    "matte_clip",
    "open_clip",
    "stream_mattes",
    "subject_mask",
    "trimap_from_mask",
    "write_clip",
]
