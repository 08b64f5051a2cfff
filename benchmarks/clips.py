"""Accuracy, flicker and time on clips, beside SAM 2.1 tiny's video predictor at its usual 1024 px.

    python -m benchmarks.clips FOLDER [--methods mask peer] [--clips 3] [--frames 8]

Each subfolder is a clip: `image/` and `alpha/` with a file for each frame, `mask.png` for the first
frame, and perhaps `clicks.json` for it. The methods are:

    mask      followed from the first frame's mask
    clicks    followed from its clicks
    peer      the video predictor, from the same mask
    alone     each frame matted by itself, from a rough mask made of its true matte
    steadied  the same masks, as one clip

IoU and SAD (in thousands) are means over the frames. dtSSD is 100 times the root mean square error
of the change between frames. Time is the CPU's, so other work on the machine does not count.
"""

import argparse
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from comfyui_fgi_matting import (
    Key,
    draw_guidance,
    load_model,
    load_tracker,
    matte,
    matte_clip,
    open_clip,
)
from comfyui_fgi_matting.io.pictures import read_picture
from comfyui_fgi_matting.network import SFMNet
from comfyui_fgi_matting.network.unet import IMAGENET_MEAN, IMAGENET_STD
from comfyui_fgi_matting.network.weights import SHIPPED
from comfyui_fgi_matting.ops.resample import resized, scaled_size, size_of
from comfyui_fgi_matting.selection.backbones import SAM

METHODS = ("mask", "clicks", "peer", "alone", "steadied")
PEER_SIZE = (1024, 1024)
tracker = cache(partial(load_tracker, device="cpu"))


@cache
def peer() -> Any:
    return Sam2VideoModel.from_pretrained(f"facebook/{SAM.name}", revision=SAM.revision).eval()


def predicted(sam: Any, frames: Tensor, mask: Tensor) -> Tensor:
    size = size_of(mask)
    pixels = torch.stack([resized(frame, PEER_SIZE) for frame in frames])
    video = (pixels - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)
    session = Sam2VideoInferenceSession(video.movedim(-1, 1), *size, dtype=torch.float32)
    first = (resized(mask, PEER_SIZE) > 0.5).float()[None, None]
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, first)
    session.obj_with_new_inputs = [1]
    outputs = sam.propagate_in_video_iterator(session, start_frame_idx=0)
    return torch.stack([resized(out.pred_masks[0, 0], size) > 0 for out in outputs]).float()


def roughened(truth: Tensor) -> Tensor:
    """Hard, coarse, and displaced anew in each frame, like a segmenter's."""
    size, random = size_of(truth[0]), torch.Generator().manual_seed(0)
    coarse, reach = scaled_size(size, 128 / max(size)), max(1, round(0.004 * max(size)))
    shifts = torch.randint(-reach, reach + 1, (len(truth), 2), generator=random).tolist()
    moved = (alpha.roll(shift, (0, 1)) for alpha, shift in zip(truth, shifts, strict=True))
    return torch.stack([resized(resized(alpha, coarse), size) > 0.5 for alpha in moved]).float()


def job(
    method: str, model: SFMNet, clip: Path, frames: Tensor, truth: Tensor
) -> Callable[[], Tensor]:
    """With everything read and loaded, so that only the work is timed."""
    mask = torch.from_numpy(read_picture(clip / "mask.png").pixels[..., 0]) / 255
    if method == "peer":
        return partial(predicted, peer(), frames, mask)
    if method == "alone":
        return partial(matte, model, frames, mask=roughened(truth))
    if method == "steadied":
        return partial(matte_clip, model, frames, masks=roughened(truth))
    key = Key(mask=mask)
    if method == "clicks":
        key = Key(draw_guidance(frames[0], (clip / "clicks.json").read_text()))
    return partial(matte_clip, model, frames, {0: key}, tracker=tracker())


def scores(alpha: Tensor, truth: Tensor) -> list[float]:
    """IoU, the worst frame's IoU, SAD and dtSSD."""
    ours, true, error = alpha > 0.5, truth > 0.5, alpha - truth
    overlaps = ((ours & true).sum((1, 2)) / (ours | true).sum((1, 2))).nan_to_num(1)
    sad, flicker = error.abs().sum() / len(error), error.diff(dim=0).square().mean().sqrt()
    return [float(value) for value in (overlaps.mean(), overlaps.min(), sad / 1000, 100 * flicker)]


def print_row(method: str, name: str, values: list[float]) -> None:
    print(f"| {method} | {name} |", *(f"{value:.3f} |" for value in values), flush=True)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description="Score clips.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["mask", "peer"])
    parser.add_argument("--clips", type=int, help="only the first so many")
    parser.add_argument("--frames", type=int, help="only the first so many of each")
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    flags = parser.parse_args()
    model = load_model(flags.weights, device="cpu")
    clips = sorted(path for path in flags.folder.iterdir() if path.is_dir())[: flags.clips]
    print(
        "| Method | Clip | IoU | Worst frame | SAD | dtSSD | CPU s a frame |\n" + "|---" * 7 + "|"
    )
    for method in flags.methods:
        rows = []
        for clip in clips:
            frames, truth = (
                torch.stack(list(open_clip(clip / kind))[: flags.frames])
                for kind in ("image", "alpha")
            )
            work, start = job(method, model, clip, frames, truth[..., 0]), time.process_time()
            alpha, taken = work(), time.process_time() - start
            rows.append([*scores(alpha, truth[..., 0]), taken / len(frames)])
            print_row(method, clip.name, rows[-1])
        print_row(method, "mean", torch.tensor(rows).mean(0).tolist())


if __name__ == "__main__":
    main()
