"""A process's peak memory over a stretch of time, on Linux."""

import re
from pathlib import Path


class Peak:
    """Starts measuring when it is made."""

    def __init__(self, process: int | str = "self") -> None:
        self.folder = Path("/proc", str(process))
        (self.folder / "clear_refs").write_text("5")
        self.start = self._read("VmRSS")

    def gained(self) -> int:
        """The most bytes that were in use beyond those at the start."""
        return self._read("VmHWM") - self.start

    def _read(self, key: str) -> int:
        [kibibytes] = re.findall(rf"{key}:\s*(\d+)", (self.folder / "status").read_text())
        return 1024 * int(kibibytes)
