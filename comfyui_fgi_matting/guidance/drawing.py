"""Drawing marks onto guidance, as the editor shows them: round pens, and later marks win."""

import logging
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..ops.inputs import as_masks, as_unread_images, batch_size, frame
from ..ops.progress import Progress, quiet
from ..ops.resample import Size, nearest, size_of, strips
from .likeness import are_alike, likeness
from .marks import Mark, Point, clicks_at, parse_marks
from .trimap import Trimap

CODES = {"erase": 0, "subject": 1, "background": 2, "unknown": 3}
REOPENED = 0.5 + 2**-10
"""Unknown that was painted, as against left unmarked. It is exact in fp16, and no file loads as it."""
GREYS = {"subject": 1, "background": 0, "unknown": REOPENED}
THINNEST = 0.71
"""The least radius that always covers a pixel's middle, so that no mark falls between pixels."""


def draw_guidance(
    image: Tensor,
    marks: str | Sequence[Mark] = (),
    guidance: Tensor | None = None,
    *,
    positive: Iterable[Point] = (),
    negative: Iterable[Point] = (),
    foreground_mask: Tensor | None = None,
    background_mask: Tensor | None = None,
    progress: Progress = quiet,
) -> Tensor:
    """Guidance [B,H,W] at the image's size: `guidance`, the two masks, the clicks, then `marks`.

    Later ones win. `positive` and `negative` are clicks on and off the subject, as (x, y) in pixels.
    `marks` is the editor's JSON, or the command's; those of another picture or frame are left out.
    The result has one frame, which `matte` reuses, unless one of the masks has more.
    """
    images = as_unread_images(image)
    given = {
        "guidance": guidance,
        "foreground_mask": foreground_mask,
        "background_mask": background_mask,
    }
    layers = {
        name: as_masks(mask, name, images) for name, mask in given.items() if mask is not None
    }
    batch_size(image=images, **layers)
    size, count = size_of(images[0]), max(map(len, layers.values()), default=1)
    drawn = [
        *clicks_at(positive, "subject", size, "`positive`"),
        *clicks_at(negative, "background", size, "`negative`"),
        *(marks_in(images[:1], marks) if isinstance(marks, str) else marks),
    ]
    codes = torch.from_numpy(rasterised(drawn, size)).to(images.device)
    result = torch.empty((count, *size), dtype=torch.float32, device=images.device)
    for index, plane in enumerate(result):
        planes = {
            name: nearest(frame(masks, index).to(images.device), size)
            for name, masks in layers.items()
        }
        for rows in strips(plane):
            _fill(plane[rows], codes[rows], **{name: p[rows] for name, p in planes.items()})
        progress((index + 1) / count)
    return result


def marks_on(picture: Tensor, text: str) -> list[Mark]:
    """The marks in `text`, or none if they were made on another picture than this [H,W,C] one."""
    marks = parse_marks(text, size_of(picture))
    if marks and marks[0].picture and not are_alike(marks[0].picture, likeness(picture)):
        logging.warning("FGI Matting: the marks were made on another picture, and are left out.")
        return []
    return marks


def marks_in(images: Tensor, text: str) -> list[Mark]:
    """Like `marks_on` for a [B,H,W,C] batch, less the marks on frames that it does not have."""
    marks = marks_on(images[0], text)
    if lost := sorted({mark.frame for mark in marks if mark.frame >= len(images)}):
        logging.warning("FGI Matting: there are no frames %s, so their marks are left out.", lost)
    return [mark for mark in marks if mark.frame < len(images)]


def with_reopened(masks: Tensor, guidance: Tensor | None) -> Tensor:
    """Masks or trimaps [B,h,w] that are grey wherever unknown was painted in the guidance."""
    if guidance is None or not (painted := as_masks(guidance, "guidance") == REOPENED).any():
        return masks
    count, size = batch_size(mask=masks, guidance=painted), size_of(masks[0])
    places = torch.stack([nearest(plane, size) for plane in painted]).to(masks.device)
    return masks.float().expand(count, -1, -1).masked_fill(places, 0.5)


def _fill(
    result: Tensor,
    codes: Tensor,
    guidance: Tensor | None = None,
    foreground_mask: Tensor | None = None,
    background_mask: Tensor | None = None,
) -> None:
    Trimap.read(guidance, size_of(result), result.device).as_mask(out=result)
    if guidance is not None:
        result.masked_fill_(guidance == REOPENED, REOPENED)
    for mask, value in ((foreground_mask, 1), (background_mask, 0)):
        if mask is not None:
            result.masked_fill_(mask > 0.5, value)
    if codes.amax():
        for label, grey in GREYS.items():
            result.masked_fill_(codes == CODES[label], grey)


def rasterised(marks: list[Mark], size: Size) -> NDArray[np.uint8]:
    """The `CODES` value of the last mark on each pixel."""
    canvas = np.zeros(size, np.uint8)
    for mark in marks:
        if mark.is_box:
            continue
        for start, end in pairwise(mark.path if len(mark.path) > 1 else mark.path * 2):
            _draw_segment(canvas, start, end, max(mark.radius, THINNEST), CODES[mark.label])
    return canvas


def _draw_segment(
    canvas: NDArray[np.uint8], start: Point, end: Point, radius: float, code: int
) -> None:
    """Fill the pixels whose middles are within `radius` of the segment, as one run in each row."""
    (x0, y0), (x1, y1) = sorted((start, end), key=lambda point: point[1])
    top, bottom = max(int(y0 - radius), 0), min(int(y1 + radius) + 1, len(canvas))
    ys = np.arange(top, bottom) + 0.5
    with np.errstate(invalid="ignore", divide="ignore"):  # NaN stands for "misses this row"
        crossings = [
            x + side * np.sqrt(radius**2 - (ys - y) ** 2)
            for x, y in (start, end)
            for side in (-1, 1)
        ]
        normal = radius * np.array([y1 - y0, x0 - x1]) / np.hypot(x1 - x0, y1 - y0)
        for dx, dy in (normal, -normal):
            along = (ys - y0 - dy) / (y1 - y0)
            crossings.append(
                np.where((along >= 0) & (along <= 1), x0 + dx + along * (x1 - x0), np.nan)
            )
    firsts, lasts = np.ceil(np.fmin.reduce(crossings) - 0.5), np.fmax.reduce(crossings) - 0.5
    for row, first, last in zip(range(top, bottom), firsts.tolist(), lasts.tolist(), strict=True):
        if last >= 0:
            canvas[row, max(int(first), 0) : int(last) + 1] = code
