"""What the pack adds to ComfyUI's folders when it loads."""

import logging
import shutil
from pathlib import Path

import folder_paths

from ..comfyui_fgi_matting.io.pictures import list_pictures

WEIGHTS_FOLDER, SAM_FOLDER = "fgi_matting", "sam2"
SAMPLES = Path(__file__).parents[1] / "comfyui_fgi_matting" / "samples"


def register_folders() -> None:
    for name in (WEIGHTS_FOLDER, SAM_FOLDER):
        folder_paths.add_model_folder_path(name, str(Path(folder_paths.models_dir, name)))


def install_samples() -> None:
    """Load Image and Load Video read only the input folder, and the templates must run as opened."""
    try:
        for sample in [*list_pictures(SAMPLES), *SAMPLES.glob("*.mp4")]:
            target = Path(folder_paths.get_input_directory(), sample.name)
            if not target.exists():
                shutil.copyfile(sample, target)
    except OSError as error:
        logging.warning("FGI Matting's templates will lack their samples: %s", error)
