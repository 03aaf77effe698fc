"""Gymnasium's reset and step."""

import random
from collections.abc import Mapping
from typing import Any

from ._client import Client, Episode
from ._protocol import Source
from ._types import View


class Env:
    """One episode at a time, by Gymnasium's conventions. Observations are text for the model.

    `source` is a `Client`, or anything that one takes.
    """

    def __init__(self, source: Client | Source, bundle: str | None = None, *, view: View = "hidden") -> None:
        self._owns_client = not isinstance(source, Client)
        self._client = source if isinstance(source, Client) else Client(source)
        self._setup = {"bundle": bundle, "view": view}
        self._seeds: random.Random | None = None
        self._paid = False
        self.episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Start an episode, and return its instruction and `{"tools", "trace", "seed"}`.

        A seed plays that seed's task, and later resets with none go on to fresh tasks that follow
        from it. Until a seed is given, the task is the pinned one. `options` go to `Client.start`.
        """
        if seed is not None:
            self._seeds = random.Random(int(seed))
        elif self._seeds:
            seed = self._seeds.getrandbits(53)
        self._end()
        setup: dict[str, Any] = {**self._setup, "seed": seed, **(options or {})}
        self.episode, self._paid = self._client.start(**setup), False
        tools = [tool.as_function() for tool in self.episode.tools]
        return self.episode.instruction, {"tools": tools, "trace": self.episode.trace_id, "seed": setup["seed"]}

    def step(self, action: Mapping[str, Any] | None) -> tuple[str, float | None, bool, bool, dict[str, Any]]:
        """Take `{"name": tool, "arguments": ...}` or a whole OpenAI tool call, or None to quit.

        Returns (text, reward, terminated, truncated, info). The reward is paid once, at the end, when
        info gains "outcome"; it is None if the episode has none. A limit or a fault truncates.
        """
        if self.episode is None:
            raise RuntimeError("call reset before step")
        text = ""
        info: dict[str, Any] = {"trace": self.episode.trace_id}
        if action is not None:
            call = action.get("function", action)
            if "name" not in call:
                raise ValueError('an action is {"name": tool, "arguments": ...}, or None to quit')
            reply = self.episode.call(call["name"], call.get("arguments"))
            text = reply.text
            info |= {"result": reply.result, "error": reply.error}
            if not reply.done:
                return text, 0.0, False, False, info
        outcome = info["outcome"] = self.episode.outcome()
        reward = 0.0 if self._paid else outcome.reward
        self._paid = True
        truncated = outcome.end in ("call_limit", "fault")
        return text, reward, not truncated, truncated, info

    def close(self) -> None:
        self._end()
        if self._owns_client:
            self._client.close()

    def __enter__(self) -> "Env":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _end(self) -> None:
        if self.episode:
            self.episode.close()
        self.episode = None
