"""Prints what glossgen needs to know of this interpreter, as a line of JSON. It imports no GPU package."""

# ruff: noqa: E402
import sys

# The current folder may be a site that is not trusted, so nothing is imported from it.
sys.path = [folder for folder in sys.path if folder]

import json
import os
import platform
import sysconfig
from importlib import metadata


def shared_library() -> "str | None":
    name = "libpython" + str(sysconfig.get_config_var("LDVERSION")) + ".so"
    for folder in [sysconfig.get_config_var("LIBDIR"), os.path.join(sys.base_prefix, "lib")]:
        for ending in [".1.0", ""]:
            path = os.path.join(folder or "", name + ending)
            if os.path.isfile(path):
                return path
    return None


def versions() -> "dict[str, str]":
    found = {}
    for name in ["torch", "triton", "pytorch-triton", "cupy", "cupy-cuda12x", "cupy-cuda13x"]:
        try:
            found[name.replace("pytorch-", "").split("-")[0]] = metadata.version(name)
        except metadata.PackageNotFoundError:
            pass
    return found


facts = {"version": platform.python_version(), "library": shared_library(), "packages": versions()}
print(json.dumps({"executable": sys.executable, **facts}))
