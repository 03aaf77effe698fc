"""Carries an environment's attributes to the checker with their types, which check functions may rely on."""

import base64
import io
import json
import pickle
from typing import Any

import orrery

# What a state may hold beside the built-in containers and the environment's own classes. None of it runs code.
DATA_TYPES = {
    "builtins": {"bool", "bytearray", "complex", "dict", "float", "frozenset", "int", "list", "range", "set", "str"},
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque"},
    "datetime": {"date", "datetime", "time", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "fractions": {"Fraction"},
    "itertools": {"count"},
    "random": {"Random"},
    "uuid": {"UUID"},
}


class DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module == "dynamic_env" or name in DATA_TYPES.get(module, ()):
            found = super().find_class(module, name)
            if module != "dynamic_env" or (isinstance(found, type) and found.__module__ == module):
                return found
        raise pickle.UnpicklingError(f"the state holds {module}.{name}, which is not data")


def readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): readable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [readable(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else repr(value)


def encode(instance: object) -> dict[str, Any]:
    """Returns the attributes as JSON, and pickled too if JSON would change them."""
    attributes = {k: v for k, v in vars(instance).items() if not (k.startswith("__") and k.endswith("__"))}
    shown = json.loads(json.dumps(readable(attributes)), parse_constant=str)
    if orrery.same(shown, attributes):
        return {"attributes": shown}
    return {"attributes": shown, "pickled": base64.b64encode(pickle.dumps(attributes)).decode()}


def decode(state: dict[str, Any]) -> Any:
    if "pickled" in state:
        return DataUnpickler(io.BytesIO(base64.b64decode(state["pickled"]))).load()
    return state["attributes"]
