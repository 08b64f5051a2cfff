from functools import cache
from pathlib import Path

import folder_paths
from comfy.model_patcher import ModelPatcher
from comfy_api.latest import io

from ..comfyui_fgi_matting import load_model
from ..comfyui_fgi_matting.network.weights import SHIPPED, SUFFIXES
from ..comfyui_fgi_matting.ops.devices import PRECISIONS
from .host import CATEGORY, Model, aliases
from .placement import host_precision, managed
from .setup import WEIGHTS_FOLDER

SHIPPED_NAME = "fgi-small (built in)"


class LoadFGIModel(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        files = folder_paths.get_filename_list(WEIGHTS_FOLDER)
        return io.Schema(
            node_id="LoadFGIModel",
            display_name="Load FGI Model",
            category=CATEGORY,
            description="Loads the built-in matting weights, your own, or the paper's authors'.",
            search_aliases=aliases("matting weights"),
            inputs=[
                io.Combo.Input(
                    "model_name",
                    options=[SHIPPED_NAME, *(f for f in files if f.lower().endswith(SUFFIXES))],
                    tooltip="The built-in weights, then the files in models/fgi_matting.",
                ),
                io.Combo.Input(
                    "precision",
                    options=["auto", *PRECISIONS],
                    tooltip="Auto is the fastest that ComfyUI allows. All look the same.",
                ),
            ],
            outputs=[Model.Output("model", tooltip="For FGI Matte and Find Subject.")],
        )

    @classmethod
    def fingerprint_inputs(cls, model_name: str, precision: str) -> tuple[int, int]:
        """Notices a file that was trained further under the same name."""
        status = _path_of(model_name).stat()
        return status.st_size, status.st_mtime_ns

    @classmethod
    def execute(cls, model_name: str, precision: str) -> io.NodeOutput:
        return io.NodeOutput(_load(_path_of(model_name), precision))


def _path_of(name: str) -> Path:
    if name == SHIPPED_NAME:
        return SHIPPED
    return Path(folder_paths.get_full_path_or_raise(WEIGHTS_FOLDER, name))


@cache
def built_in() -> ModelPatcher:
    """For nodes whose `model` is left unconnected."""
    return _load(SHIPPED, "auto")


def _load(path: Path, precision: str) -> ModelPatcher:
    precision = host_precision() if precision == "auto" else precision
    return managed(load_model(path, device="cpu", precision=precision))
