"""Plays the recorded episodes on each peer, and checks every result.

It reads the name of a measure on each line, and answers with one figure, in seconds or bytes.
"""

import json
import os
import pickle
import re
import statistics
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import orjson
from pydantic_monty import FunctionSnapshot, Monty, MontySession
from shipments import Episode

HERE = Path(__file__).parent

Measures = dict[str, Callable[[], float]]

# Resuming a loop is quicker than feeding Monty a snippet, which it would parse, for each call.
MONTY_LOOP = """
import json
ep = Episode(json.loads(exchange(None)))
reply = ep.instruction()
while True:
    tool, arguments = exchange(reply)
    reply = json.dumps(ep.call(tool, json.loads(arguments)))
"""


@dataclass
class Play:
    task: str
    instruction: str
    calls: list[tuple[str, str]]
    results: list[Any]
    utility: float

    @property
    def first_half(self) -> list[tuple[str, str]]:
        return self.calls[: len(self.calls) // 2]


def read_plays(path: str) -> list[Play]:
    return [
        Play(
            json.dumps({key: p["trace"]["task"][key] for key in ("public", "hidden")}),
            p["instruction"],
            [(step["tool"], json.dumps(step["arguments"])) for step in p["trace"]["steps"]],
            [step["result"] for step in p["trace"]["steps"]],
            p["trace"]["utility"],
        )
        for p in json.loads(Path(path).read_bytes())
    ]


def agree(got: object, want: object) -> None:
    if got != want:
        sys.exit(f"a peer gave {got!r:.500}, and Orrery {want!r:.500}")


def per_play(plays: list[Play], timed: Callable[[Play], float]) -> Callable[[], float]:
    return lambda: statistics.fmean(map(timed, plays))


def per_call(plays: list[Play], timed: Callable[[Play], float]) -> Callable[[], float]:
    return lambda: sum(map(timed, plays)) / sum(len(p.calls) for p in plays)


def cpython(plays: list[Play]) -> Measures:
    def calls(play: Play, loads: Callable[[str], Any], dumps: Callable[[Any], str | bytes]) -> float:
        ep = Episode(loads(play.task))
        began = perf_counter()
        results = [dumps(ep.call(tool, loads(arguments))) for tool, arguments in play.calls]
        spent = perf_counter() - began
        agree([json.loads(r) for r in results], play.results)
        agree(ep.referee.earned, play.utility)
        return spent

    def halfway(play: Play) -> Episode:
        ep = Episode(json.loads(play.task))
        for tool, arguments in play.first_half:
            ep.call(tool, json.loads(arguments))
        return ep

    def fork(play: Play) -> float:
        ep = halfway(play)
        began = perf_counter()
        copy = pickle.loads(pickle.dumps(ep, pickle.HIGHEST_PROTOCOL))
        spent = perf_counter() - began
        tool, arguments = play.calls[len(play.first_half)]
        agree(copy.call(tool, json.loads(arguments)), play.results[len(play.first_half)])
        return spent

    def spawn(play: Play) -> float:
        code = "import json, shipments; print(json.dumps(shipments.Episode(json.loads(input())).instruction()))"
        began = perf_counter()
        output = subprocess.check_output([sys.executable, "-SEc", code], input=play.task, text=True, cwd=HERE)
        spent = perf_counter() - began
        agree(json.loads(output), play.instruction)
        return spent

    def held() -> float:
        tracemalloc.start()
        live = [halfway(p) for p in plays * 30]
        total, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return total / len(live)

    decoder, encoder = json.JSONDecoder(), json.JSONEncoder(check_circular=False)
    return {
        "cpython call": per_call(plays * 10, lambda p: calls(p, decoder.decode, encoder.encode)),
        "orjson call": per_call(plays * 10, lambda p: calls(p, orjson.loads, orjson.dumps)),
        "pickle fork": per_play(plays, fork),
        "subprocess start": per_play(plays[:4], spawn),
        "cpython memory": held,
    }


def waiting(snapshot: object) -> FunctionSnapshot:
    assert isinstance(snapshot, FunctionSnapshot), snapshot
    return snapshot


def send(snapshot: FunctionSnapshot, value: object) -> FunctionSnapshot:
    return waiting(snapshot.resume({"return_value": value}))


def private_bytes(session: MontySession) -> float:
    """What the session's worker shares with no other process."""
    found = re.search(r"Private_Dirty:\s*(\d+)", Path(f"/proc/{session.worker_pid}/smaps_rollup").read_text())
    assert found
    return 1024 * int(found[1])


def monty(plays: list[Play], pool: Monty) -> Measures:
    """Each episode has a session, which begins from a dump that has the code compiled."""
    with pool.checkout() as session:
        ready = waiting(session.feed_start((HERE / "shipments.py").read_text() + MONTY_LOOP)).dump()

    def begin(session: MontySession, play: Play) -> FunctionSnapshot:
        return send(waiting(session.load_snapshot(ready)), play.task)

    def halfway(session: MontySession, play: Play) -> FunctionSnapshot:
        at = begin(session, play)
        for call in play.first_half:
            at = send(at, call)
        return at

    def calls(play: Play) -> float:
        with pool.checkout() as session:
            at = begin(session, play)
            began = perf_counter()
            results = [(at := send(at, call)).args[0] for call in play.calls]
            spent = perf_counter() - began
        agree([json.loads(str(r)) for r in results], play.results)
        return spent

    def timed_session(load: Callable[[MontySession], object], want: object) -> float:
        began = perf_counter()
        with pool.checkout() as session:
            at = load(session)
            spent = perf_counter() - began
            agree(waiting(at).args[0], want)
        return spent

    def restart(play: Play) -> float:
        with pool.checkout() as session:
            started = begin(session, play).dump()
        return timed_session(lambda s: s.load_snapshot(started), play.instruction)

    def fork(play: Play) -> float:
        with pool.checkout() as session:
            at = halfway(session, play)
            return timed_session(lambda s: s.load_snapshot(at.dump()), at.args[0])

    # A worker that has served other sessions holds more, so these are taken first.
    with pool.checkout() as session:
        dump = len(halfway(session, plays[0]).dump())
        held = private_bytes(session)
    return {
        "monty call": per_call(plays, calls),
        "monty start": per_play(plays, lambda p: timed_session(lambda s: begin(s, p), p.instruction)),
        "monty restart": per_play(plays, restart),
        "monty fork": per_play(plays, fork),
        "monty memory": lambda: held,
        "monty dump": lambda: dump,
    }


def main() -> None:
    plays = read_plays(sys.argv[1])
    # Monty is quickest with its workers on the same core, where waking one costs least.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with Monty(min_processes=2, max_processes=2, max_checkouts_per_worker=None) as pool:
        measures = cpython(plays) | monty(plays, pool)
        for line in sys.stdin:
            print(measures[line.strip()](), flush=True)


if __name__ == "__main__":
    main()
