"""Two environments of the domain in tau2.json. Each episode and check has its own memory, so finds them fresh."""

import json
from pathlib import Path

import tau2_harness as harness

# Upstream's default: this many failed calls end an episode, which then scores 0.
MOST_ERRORS = 10

SETTINGS = json.loads(Path("tau2.json").read_text())
played = harness.domain(SETTINGS["domain"]).get_environment()
reference = harness.domain(SETTINGS["domain"]).get_environment()
