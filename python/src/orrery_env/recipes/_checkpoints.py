"""Keeps the server's curriculum in a run's checkpoints."""

import json
import logging
from pathlib import Path
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import TrainerCallback
from transformers.trainer_utils import PREFIX_CHECKPOINT_DIR

from .._addresses import names_servers
from .._client import Client

log = logging.getLogger("orrery_env")

_FILE = "curriculum.json"


class KeepCurriculum(TrainerCallback):
    """Saves a list of states: one for each process's own server, or just one if they share a URL."""

    def __init__(self, client: Client, config: Any) -> None:
        self._client, self._name = client, config.curriculum or "default"
        self._keeps = config.process_index == 0 or not names_servers(config.suite)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        states = gather_object([self._client.curriculum(self._name)] if self._keeps else [])
        if args.should_save:
            path = _folder(args, state) / _FILE
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(states) + "\n")
            partial.replace(path)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step == 0:
            return
        path = Path(args.resume_from_checkpoint or _folder(args, state), _FILE)
        if not path.exists():
            log.warning("%s has no %s, so the curriculum is not restored", path.parent, _FILE)
        elif self._keeps:
            # Each was learnt from a random share of the groups, so any suits a process that is new.
            states = _read(path)
            self._client.restore_curriculum(states[args.process_index % len(states)], self._name)
        # Restoring forgets the groups, so no process may pick before it.
        PartialState().wait_for_everyone()


def _folder(args: Any, state: Any) -> Path:
    return Path(args.output_dir, f"{PREFIX_CHECKPOINT_DIR}-{state.global_step}")


def _read(path: Path) -> list[dict[str, Any]]:
    try:
        states = json.loads(path.read_text())
    except ValueError as error:
        raise ValueError(f"{path}: not JSON: {error}") from error
    if not isinstance(states, list) or not states:
        raise ValueError(f"{path}: not a list of a curriculum's states")
    return states
