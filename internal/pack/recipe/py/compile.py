"""Compiles the files named on standard input, into /work/compiled, while a pack is built."""

import marshal
import sys
import warnings
from importlib.util import MAGIC_NUMBER

HEADER = MAGIC_NUMBER + bytes(12)  # a module with no source has no date or size to check

warnings.simplefilter("ignore")
for path in sys.stdin.read().splitlines():
    with open(path, "rb") as source:
        code = compile(source.read(), path, "exec", dont_inherit=True)
    with open(f"/work/compiled{path}c", "wb") as compiled:
        compiled.write(HEADER + marshal.dumps(code))
