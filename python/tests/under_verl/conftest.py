"""Puts the package's entry points on the path as an install would, so that verl finds the plugin by itself."""

import sys
import tempfile
from pathlib import Path

import tomllib

from support import CHECKOUT

site = tempfile.TemporaryDirectory()
info = Path(site.name, "orrery_env-0.dist-info")
info.mkdir()
groups = tomllib.loads((CHECKOUT / "python/pyproject.toml").read_text())["project"]["entry-points"]
lines = [f"[{group}]\n{name} = {target}\n" for group, points in groups.items() for name, target in points.items()]
(info / "entry_points.txt").write_text("".join(lines))
sys.path.append(site.name)
