"""Compiles the orrery program into the wheel.

GOOS and GOARCH choose another platform. ORRERY_WHEEL_PACK is the path of an installed language pack to carry.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is static, so one Linux wheel serves glibc and musl. Go needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
}


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parent
        if not (checkout / "go.mod").is_file():
            raise RuntimeError("orrery_env builds only inside a checkout of Orrery; install that, or a built wheel")
        if not shutil.which("go"):
            raise RuntimeError("building orrery_env needs Go on the PATH (https://go.dev/dl); a built wheel does not")
        system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        if (system, processor) not in PLATFORMS:
            raise RuntimeError(f"orrery_env runs on Linux and macOS, on amd64 and arm64, not on {system}/{processor}")

        self.scratch = tempfile.TemporaryDirectory()
        program = str(Path(self.scratch.name, "orrery"))
        build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/orrery"]
        subprocess.run(build, cwd=checkout, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        build_data["shared_scripts"][program] = "orrery"
        if pack := os.environ.get("ORRERY_WHEEL_PACK"):
            build_data["shared_data"][pack] = f"share/orrery/packs/{Path(pack).name}"
        build_data["extra_metadata"][str(checkout / "LICENSE")] = "LICENSE"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS[system, processor]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
