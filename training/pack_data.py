"""Copy a config's data, small enough to take to a GPU machine. `--data` then points at the copy.

Photos are reduced and compressed again. If that is not enough, every source loses the same share.
"""

import argparse
import io
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from comfyui_fgi_matting import InputError
from comfyui_fgi_matting.pictures import read_picture

from .data.sources import Entry, list_entries
from .train import config_from

LONGEST_SIDE, QUALITY = 512, 72


def packed(path: Path, is_label: bool) -> tuple[Path, bytes]:
    image, file = Image.fromarray(read_picture(path).pixels), io.BytesIO()
    scale = min(1, LONGEST_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if is_label:
        image.convert("L").resize(size, Image.Resampling.NEAREST).save(file, "PNG", optimize=True)
    else:
        image.resize(size, Image.Resampling.LANCZOS).save(file, "WEBP", quality=QUALITY)
    return path.with_suffix(".png" if is_label else ".webp"), file.getvalue()


def pack(entries: list[Entry], root: Path, output: Path, room: float) -> int:
    """Write pictures with their labels, in an order unrelated to their source, while they fit."""
    labels: dict[Path, set[Path]] = {}
    for entry in entries:
        labels.setdefault(entry.image, set()).update([entry.label] if entry.label else [])
    images = sorted(labels, key=lambda path: zlib.crc32(path.name.encode()))

    def files_of(image: Path) -> list[tuple[Path, bytes]]:
        return [packed(image, False), *(packed(label, True) for label in labels[image])]

    with ThreadPoolExecutor() as pool:
        for count, files in enumerate(pool.map(files_of, images)):
            if (room := room - sum(len(content) for _, content in files)) < 0:
                pool.shutdown(cancel_futures=True)
                return count
            for path, content in files:
                target = output / path.relative_to(root)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    return len(images)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.pack_data", description=__doc__)
    parser.add_argument("--config", default="shipped")
    parser.add_argument("--data", required=True, help="folder that the config's paths start from")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    parser.add_argument(
        "--megabytes", type=float, default=36, help="default: 36, or 64 with a checkout"
    )
    options = parser.parse_args(arguments)
    try:
        if options.output.exists():
            raise InputError(f"{options.output} exists already. Choose a new folder.")
        config, problems = (
            config_from(["--config", options.config, "--data", options.data]),
            list[str](),
        )
        entries = [
            e for source in config.sources for e in list_entries(source, config.data, problems)
        ]
        problems += [
            f"{s.images} is not inside --data."
            for s in config.sources
            if _escapes(s.images, s.labels)
        ]
        if problems:
            raise InputError("\n".join(problems))
        count = pack(entries, config.data, options.output, options.megabytes * 1e6)
    except InputError as error:
        sys.exit(f"error: {error}")
    print(
        f"Packed {count} of {len({entry.image for entry in entries})} pictures in {options.output}."
    )


def _escapes(*paths: str) -> bool:
    return any(Path(path).is_absolute() or ".." in Path(path).parts for path in paths)


if __name__ == "__main__":
    main()
