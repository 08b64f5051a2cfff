"""Running the network over the unknown band, a tile at a time."""

import torch
from torch import Tensor

from ..network import PRESETS, SFMNet
from ..network.padding import run_padded
from ..ops.devices import device_of, is_out_of_memory
from ..ops.inputs import over_grey, refuse_broken_output
from ..ops.progress import Progress
from ..ops.resample import any_in_blocks
from .plain_colours import solve_plain_places
from .plate import Plate
from .tiling import CELL, MARGIN, Tile, plan_tiles

FEATHER = 48
"""Pixels over which a tile fades into those painted before it."""
CLEAR, OPAQUE = 0.01, 0.95
"""A linear output hovers just short of its ends, which would leave a haze and see-through patches."""
FEWEST_CELLS = (2 * MARGIN + 2) ** 2
CPU_CELLS, CPU_BYTES = 24 * 24, 1400 * 10**6
"""Larger tiles are no faster on a CPU."""
CPU_CALL_COST, GPU_CALL_COST = 16, 500
"""In cells. A GPU waits for its kernels to be launched, so a few large tiles beat many snug ones."""


def bytes_per_pixel(network: SFMNet) -> int:
    """A generous bound on the network's working memory."""
    return 320 * next(network.parameters()).element_size() // network.architecture.fold**2


def tile_cells(network: SFMNet) -> int:
    """The largest tile, in cells, that suits the device and its free memory."""
    device = device_of(network)
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        free, most = torch.cuda.mem_get_info(device)[0] + cached, 64 * 64
    elif device.type == "mps":
        free = torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
        most = 32 * 32
    else:
        free, most = CPU_BYTES, CPU_CELLS
    return max(FEWEST_CELLS, min(most, free // (bytes_per_pixel(network) * CELL**2)))


def paint_band(
    network: SFMNet,
    plate: Plate,
    wanted: Tensor,
    alpha: Tensor,
    progress: Progress,
) -> None:
    """Write the network's alpha into `alpha` [H,W], on and around the `wanted` pixels.

    Marked pixels nearby get the network's opinion too. If memory runs out, tiles are halved.
    """
    cells = any_in_blocks(wanted, CELL).cpu().numpy()
    most_cells = tile_cells(network)
    call_cost = CPU_CALL_COST if alpha.is_cpu else GPU_CALL_COST
    if network.architecture == PRESETS["paper"] and cells.size <= most_cells and cells.any():
        cells[:] = True  # a frame that fits is run whole, to give exactly the authors' result
    while True:
        try:
            tiles = plan_tiles(cells, most_cells, call_cost)
            for index, tile in enumerate(tiles):
                _paint(network, plate, tile, alpha)
                progress((index + 1) / len(tiles))
        except RuntimeError as error:
            if most_cells <= FEWEST_CELLS or not is_out_of_memory(error):
                raise
            most_cells = max(FEWEST_CELLS, most_cells // 2)
        else:
            return


def _paint(network: SFMNet, plate: Plate, tile: Tile, alpha: Tensor) -> None:
    seen, painted, core = (
        tile.window(plate.trimap.size, margin) for margin in (MARGIN * CELL, FEATHER, 0)
    )
    result = alpha_of(network, plate[seen])
    inside = [
        slice(p.start - s.start, p.stop - s.start) for p, s in zip(painted, seen, strict=True)
    ]
    rows, columns = (_ramp(p, c, alpha.device) for p, c in zip(painted, core, strict=True))
    alpha[painted].lerp_(result[inside[0], inside[1]].clamp_(0, 1), torch.outer(rows, columns))


def alpha_of(network: SFMNet, plate: Plate) -> Tensor:
    """Unclamped alpha [H,W] from one run of the network."""
    guidance = plate.trimap.as_mask()
    pixels = over_grey(plate.picture.to(guidance.device))
    result = run_padded(network, pixels, guidance, plate.mask)
    refuse_broken_output(result)
    if network.architecture.colour_model:
        if plate.mask is None or not network.prior:
            result = result.sub_(CLEAR).div_(OPAQUE - CLEAR)
        solve_plain_places(pixels, plate.trimap, result)
    return result


def _ramp(span: slice, core: slice, device: torch.device) -> Tensor:
    places = torch.arange(span.start, span.stop, device=device)
    return 1 - (places - places.clamp(core.start, core.stop - 1)).abs() / (FEATHER + 1)
