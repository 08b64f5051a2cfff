"""The ComfyUI nodes: thin adapters between the host and the library."""

from comfy_api.latest import ComfyExtension, io

from .compose import ComposeForeground
from .editors import ClickGuidance, ScribbleGuidance
from .find_subject import FindSubject
from .finish import FINISHING_NODES
from .held import FGIHeldInput
from .live import FGILivePreview, FGILiveReduce
from .live_frames import FGILiveFrame, FGILiveFrames, FGILiveMarks
from .live_video import FGILiveClipFrame
from .load_mask import FGILoadMask
from .loader import LoadFGIModel
from .matte import FGIMatte
from .setup import install_samples, register_folders
from .trimap import TrimapFromMask
from .video import FGIVideoMatte


class Extension(ComfyExtension):
    async def on_load(self) -> None:
        register_folders()
        install_samples()

    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        return [
            LoadFGIModel,
            FGILoadMask,
            ClickGuidance,
            ScribbleGuidance,
            TrimapFromMask,
            FindSubject,
            FGIMatte,
            FGIVideoMatte,
            ComposeForeground,
            *FINISHING_NODES,
            FGIHeldInput,
            FGILiveReduce,
            FGILivePreview,
            FGILiveFrames,
            FGILiveFrame,
            FGILiveMarks,
            FGILiveClipFrame,
        ]
