"""Each way to install runs the demo outside the checkout, with no Go on the PATH."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support import CHECKOUT

DIST = CHECKOUT / ".tools/dist"
BARE = {"PATH": "/nonexistent"}

PLAY = """
import subprocess, orrery_env
subprocess.run([orrery_env.program(), "generate", "--count=1", "--out=envs"], check=True)
with orrery_env.Client("envs") as client:
    print(orrery_env.__file__, orrery_env.program(), client.start().outcome().end)
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def check_its_pack(program, folder):
    """The cache is empty, so only the pack that came with the program can serve."""
    options = {"cwd": folder, "env": {**BARE, "ORRERY_CACHE": str(folder / "cache")}}
    [pack] = json.loads(run(program, "languages", "install", "python", "--json", "--sources", folder, **options))
    assert pack["known"] and Path(pack["path"]).is_relative_to(folder.resolve())
    assert not (folder / "cache/packs").exists()
    (folder / "where.py").write_text("import sys; print(sys.platform)")
    assert run(program, "exec", "where.py", **options) == "wasi\n"


def test_an_archive(tmp_path):
    [archive] = DIST.glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    [program] = tmp_path.glob("*/orrery")
    assert program.with_name("LICENSE").is_file()
    assert "reward" in run(program, "demo", cwd=tmp_path, env=BARE)
    check_its_pack(program, tmp_path)


@pytest.mark.parametrize("source", ["wheel", "folder", "git"])
def test_pip(source, tmp_path):
    requirement = {
        "wheel": next(DIST.glob("*.whl")),
        "folder": CHECKOUT / "python",
        "git": f"git+{CHECKOUT.as_uri()}#subdirectory=python",
    }[source]
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(sys.executable, "-m", "pip", "--python", venv, "install", "-q", "--no-compile", requirement, env=env)

    assert "reward" in run(venv / "bin/orrery", "demo", cwd=tmp_path, env=BARE)
    module, program, end = run(venv / "bin/python", "-c", PLAY, cwd=tmp_path, env=BARE).split()[-3:]
    assert Path(module).is_relative_to(venv) and Path(module).with_name("py.typed").is_file()
    assert (Path(program).resolve(), end) == ((venv / "bin/orrery").resolve(), "quit")
    if source == "wheel":
        check_its_pack(venv / "bin/orrery", tmp_path)
