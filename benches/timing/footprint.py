"""Prints how long a cold `measure` of one small kernel takes, and the host memory of a few runs.

Needs glossgen on the PATH, and the Python package psutil.
"""

import contextlib
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from site_copy import copy_site, glossgen

RUNS = {
    "256 KiB scaled": "{}",
    "1 GiB scaled": "{ columns: 268435456, argument: 268435456 }",
    "4096 x 4096 squared": '{ function: square, rows: 4096, columns: 4096, argument: 4096, reference: "matmul(x, x)", atol: 0.01 }',
}


def measure_cold(params: str) -> tuple[float, int]:
    """Measures one run in a new site with an empty cache. Gives the wall time and the bytes of its buffers."""
    with tempfile.TemporaryDirectory() as folder:
        site = copy_site(Path(folder))
        (site / "content/timing.md").write_text(f"# One\n\n```measured\nkernel: timing\nparams: {params}\n```\n")
        started = time.perf_counter()
        status, [run] = glossgen(site, "measure", "timing", GLOSSGEN_CACHE=str(site / "cache"))
        if status != 0:
            raise SystemExit(status)
        return time.perf_counter() - started, 2 * 4 * run["params"]["rows"] * run["params"]["columns"]


def resident_bytes() -> int:
    """Of all the processes that this one has started."""
    total = 0
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += child.memory_info().rss
    return total


def main() -> None:
    seconds = [measure_cold("{}")[0] for _ in range(5)]
    print(f"cold measure: median {statistics.median(seconds):.2f} s of", *(f"{each:.2f}" for each in seconds))
    for name, params in RUNS.items():
        with ThreadPoolExecutor() as pool:
            measuring, peak = pool.submit(measure_cold, params), 0
            while not measuring.done():
                peak = max(peak, resident_bytes())
                time.sleep(0.005)
        print(f"{name}: buffers {measuring.result()[1] / 2**20:.1f} MiB, peak host memory {peak / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
