"""Bundles that the tests build from Go source."""

import json
import subprocess
from pathlib import Path

from support import CHECKOUT, orrery

# Once it holds a note, it cannot give its state.
FORGETFUL = """package main

import "github.com/orrery/orrery/guest"

var notes int

func init() {
	guest.Start(func(struct{}) string { return "Keep notes." })
	guest.Tool("note", guest.Decision, "Adds a note.", func(struct{}) (int, error) { notes++; return notes, nil })
	guest.State(func() int {
		if notes > 0 {
			panic("lost")
		}
		return notes
	})
}

func main() {}
"""

# It pays for the word "hello", and crashes on "boom".
TOUCHY_CHECKER = """package main

import "github.com/orrery/orrery/guest"

func init() {
	guest.Checker(func(e guest.Episode[struct{}, struct{}]) (v guest.Verdict) {
		for _, s := range e.Steps {
			if s.Say == "boom" {
				panic("boom")
			}
			if s.Say == "hello" {
				v.Reward = 1
			}
		}
		return v
	})
}

func main() {}
"""

DESK = CHECKOUT / "guest/examples/desk"


def desk(folder: Path) -> Path:
    """The support desk, with a small database."""
    generate = ["go", "run", "./guest/examples/desk/generate", "-bytes", "1000", "-out", str(folder)]
    subprocess.run(generate, cwd=CHECKOUT, check=True)
    inputs = ["--state", folder / "state.json", "--task-set", folder / "tasks.jsonl"]
    orrery("build", DESK / "main.go", "--checker", DESK / "checker/main.go", *inputs, "--out", folder / "desk.orrery")
    return folder / "desk.orrery"


def briefed(folder: Path) -> Path:
    """Tasks whose user is a brief, with the touchy checker."""
    solution = [{"say": "hello", "user": "Hi."}]
    tasks = [{"id": f"chat-{n}", "split": "test", "user": f"You are caller {n}.", "solution": solution} for n in (1, 2)]
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    (folder / "checker.go").write_text(TOUCHY_CHECKER)
    return forgetful(folder, "briefed", "--task-set", folder / "tasks.jsonl", "--checker", folder / "checker.go")


def forgetful(folder: Path, name: str = "forgetful", *flags: object) -> Path:
    (folder / "main.go").write_text(FORGETFUL)
    (folder / "state.json").write_text("{}")
    orrery("build", folder / "main.go", "--state", folder / "state.json", *flags, "--out", folder / f"{name}.orrery")
    return folder / f"{name}.orrery"
