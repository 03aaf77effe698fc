"""Plays one domain of tau2."""

import json
from typing import Any, ClassVar

import orrery
import tau2_harness as harness
from tau2_pair import MOST_ERRORS, SETTINGS, played, reference


def carry(tool: dict[str, Any]) -> Any:
    def call(domain: "Domain", /, **arguments: Any) -> str:
        response = played.get_response(harness.messages.ToolCall(id="", name=tool["name"], arguments=arguments))
        domain.errors += response.error
        if domain.errors >= MOST_ERRORS:
            orrery.end()
        return str(response.content)

    return orrery.Tool(call, tool["name"], tool["description"], tool["parameters"], checked=False)


class Domain:
    __tools__: ClassVar[list[Any]] = [carry(tool) for tool in SETTINGS["tools"]]

    def __init__(self, state: dict[str, str]) -> None:
        self.given = state
        self.errors = 0
        harness.set_state(played, state.get("initial"), [])

    def __instruction__(self) -> str:
        return str(played.get_policy())

    def __state__(self) -> dict[str, Any]:
        """The records that differ from those loaded, for traces. The reward does not depend on it."""
        differing = harness.differing(reference.tools.db, played.tools.db)
        changed = played.tools.db.model_dump(include=differing, warnings=False)
        for table, keys in differing.items():
            if keys is not True and isinstance(changed.get(table), dict):
                changed[table] = {str(key): changed[table].get(key) for key in sorted(keys, key=str)}
        return {**self.given, "changed": json.loads(json.dumps(changed, default=str), parse_constant=str)}
