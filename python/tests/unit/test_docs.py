import re

import pytest

from support import CHECKOUT

PAGES = ("docs/python.md", "python/README.md")
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.S)]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs(example, envs, desk, tmp_path, monkeypatch):
    (tmp_path / "envs").symlink_to(envs)
    (tmp_path / "desk.orrery").symlink_to(desk)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
