"""Runs one of CPython's test modules, with the named resources, and prints the outcome as JSON."""

import collections
import contextlib
import json
import os
import sys
import unittest

from test import support

module, *support.use_resources = sys.argv[1:]
support.verbose = 0
os.chdir("/tmp")
result = unittest.TestResult()
with contextlib.redirect_stdout(sys.stderr):
    unittest.defaultTestLoader.loadTestsFromName(f"test.{module}").run(result)

failed = {getattr(test, "test_case", test).id(): text for test, text in result.errors + result.failures}
failed |= {test.id(): "it passed, though CPython expects it to fail" for test in result.unexpectedSuccesses}
skipped = collections.Counter(reason for _, reason in result.skipped)
print(json.dumps({"ran": result.testsRun, "skipped": skipped, "failed": failed}))
