"""Prints the bytecode of the sources that the given files list. It runs none of them."""

import _imp
import marshal
import sys
import warnings
from importlib import _bootstrap_external as external

UNCHECKED_HASH = (1).to_bytes(4, "little")


def emit(path: str) -> None:
    with open(path, "rb") as file:
        source = file.read()
    try:
        code = compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # whoever imports it is told
    magic = external.MAGIC_NUMBER
    data = magic + UNCHECKED_HASH + _imp.source_hash(int.from_bytes(magic, "little"), source) + marshal.dumps(code)
    sys.stdout.buffer.write(f"{external.cache_from_source(path)}\0{len(data)}\0".encode() + data)


warnings.simplefilter("ignore")
for listing in sys.argv[1:]:
    with open(listing) as names:
        for name in filter(None, names.read().split("\0")):
            emit(name)
