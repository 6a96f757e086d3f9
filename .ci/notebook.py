"""Runs a notebook's cells as a script. Usage: notebook.py NOTEBOOK [FIELD=VALUE...], for its cell of settings."""

import json
import sys
from pathlib import Path

variables: dict[str, object] = {}
for cell in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec(compile("".join(cell["source"]), cell["id"], "exec"), variables)
    if cell["id"] == "settings":
        for setting in sys.argv[2:]:
            name, value = setting.split("=", 1)
            variables[name] = value
