"""Launches timing.cu's kernels from Python functions."""

from collections.abc import Callable
from pathlib import Path

import cupy

module = cupy.RawModule(code=Path("timing.cu").read_text())


def launcher(name: str) -> Callable[[object, object, int, int], None]:
    kernel = module.get_function(name)

    def run(out: object, x: object, number: int, blocks: int) -> None:
        kernel((blocks,), (256,), (cupy.from_dlpack(out), cupy.from_dlpack(x), cupy.int32(number)))

    return run


scale, transpose, chain, square = map(launcher, ["scale", "transpose", "chain", "square"])
