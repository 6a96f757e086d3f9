"""maturin's build backend, with the options that let a Linux wheel run on glibc 2.28, wherever it was built.

maturin reads these only from its command line, and not from pyproject.toml.
"""

import os
import platform
import sys

if platform.libc_ver()[0] == "glibc":
    own = os.environ.get("MATURIN_PEP517_ARGS", "")
    os.environ["MATURIN_PEP517_ARGS"] = f"--zig --compatibility manylinux_2_28 {own}"
    os.environ.setdefault("CARGO_ZIGBUILD_PYTHON_PATH", sys.executable)

from maturin import *  # noqa: E402, F403
