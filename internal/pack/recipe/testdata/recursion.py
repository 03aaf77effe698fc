"""Each way to recurse through C must end in an exception, before the sandbox's depth trap."""

import ast
import asyncio
import collections
import dataclasses
import functools
import json
import marshal
import operator
import pickle
import re
import sys
import unittest

import _orrery

DEEP = 20_000


def nest(wrap, depth=DEEP):
    value = None
    for _ in range(depth):
        value = wrap(value)
    return value


def lists():
    return nest(lambda inner: [inner])


def dicts():
    return nest(lambda inner: {"k": inner})


def special(name, use):
    """Returns a function that uses an object whose special method uses it again."""
    return lambda: use(type("Endless", (), {name: lambda self, *args: use(self)})())


def through(call):
    """Returns a function that has C call it again."""

    def again(*args):
        return call(again)

    return again


def cached():
    @functools.lru_cache
    def count(n):
        return step(n)

    def step(n):
        return count(n + 1)

    count(0)


def constructor():
    class Endless:
        def __init__(self):
            Endless()

    Endless()


def generators():
    def endless():
        yield from endless()

    list(endless())


def coroutines():
    async def endless():
        await endless()

    asyncio.run(endless())


@dataclasses.dataclass
class Link:
    next: object


def source(text):
    return lambda: compile(text, "<deep>", "exec")


CASES = {
    "lru_cache": cached,
    "constructor": constructor,
    "generators": generators,
    "coroutines": coroutines,
    "property": lambda: type("Endless", (), {"x": property(lambda self: getattr(self, "x", 0))})().x,
    "__repr__": special("__repr__", repr),
    "__repr__ in a list": special("__repr__", lambda self: repr([self])),
    "__str__ in a template": special("__str__", lambda self: "%s" % self),  # noqa: UP031
    "__format__": special("__format__", "{}".format),
    "__getattr__": special("__getattr__", lambda self: self.missing),
    "__setattr__": special("__setattr__", lambda self: setattr(self, "x", 1)),
    "__call__": special("__call__", lambda self: self()),
    "__add__": special("__add__", lambda self: self + 1),
    "__eq__": special("__eq__", lambda self: self == 1),
    "__hash__": special("__hash__", lambda self: {self}),
    "__lt__ in a sort": special("__lt__", lambda self: sorted([self, self])),
    "__iter__": special("__iter__", list),
    "__reduce__": special("__reduce__", pickle.dumps),
    "map": through(lambda again: list(map(again, [0]))),
    "sum": through(lambda again: sum(again() for _ in [0])),
    "sort key": through(lambda again: sorted([0], key=again)),
    "partial": through(lambda again: functools.partial(again)()),
    "methodcaller": through(operator.methodcaller("__call__")),
    "defaultdict": through(lambda again: collections.defaultdict(again)[0]),
    "re.sub": through(lambda again: re.sub("a", again, "a")),
    "json default": through(lambda again: json.dumps(object(), default=again)),
    "json hook": through(lambda again: json.loads("{}", object_hook=again)),
    "eval": through(lambda again: eval("((((((((again()))))))))")),
    "class body": through(lambda again: exec("class C: again()", {"again": again})),
    "repr of lists": lambda: repr(lists()),
    "repr of dicts": lambda: repr(dicts()),
    "repr of dataclasses": lambda: repr(nest(Link)),
    "equal lists": lambda: lists() == lists(),
    "equal dicts": lambda: dicts() == dicts(),
    "equal dataclasses": lambda: nest(Link) == nest(Link),
    "same": lambda: _orrery.same(dicts(), dicts()),
    "json.dumps": lambda: json.dumps(dicts()),
    "json.loads": lambda: json.loads('{"k":' * DEEP),
    "pickle": lambda: pickle.dumps(dicts()),
    "pickle of objects": lambda: pickle.dumps(nest(Link)),
    "marshal.dumps": lambda: marshal.dumps(lists()),
    "marshal.loads": lambda: marshal.loads(b")\x01" * DEEP),
    "isinstance": lambda: isinstance(0, nest(lambda inner: (inner,))),
    "brackets": source("(" * 199 + ")" * 199),
    "signs": source("-" * DEEP + "1"),
    "terms": source("x" + "+x" * DEEP),
    "attributes": source("x" + ".x()" * DEEP),
    "lambdas": source("lambda:" * DEEP + "0"),
    "elifs": source("if x: pass\n" + "elif x: pass\n" * DEEP),
    "ast.parse": lambda: ast.parse("x" + "+x" * DEEP),
}


class Recursion(unittest.TestCase):
    def setUp(self):
        self.addCleanup(sys.setrecursionlimit, sys.getrecursionlimit())

    def test_runaway_recursion_raises(self):
        sys.setrecursionlimit(10 * DEEP)
        for name, case in CASES.items():
            print(name, file=sys.stderr, flush=True)  # a trap's cause is the last
            with self.subTest(name), self.assertRaises((RecursionError, MemoryError, ValueError)):
                case()

    def test_plain_calls_have_only_pythons_limit(self):
        def depth(n):
            return n and 1 + depth(n - 1)

        self.assertEqual(depth(900), 900)
        self.assertRaises(RecursionError, depth, 1100)
        sys.setrecursionlimit(2 * DEEP)
        self.assertEqual(depth(DEEP), DEEP)

    def test_so_has_a_cached_function_that_calls_itself(self):
        for cache in functools.cache, functools.lru_cache:

            @cache
            def depth(n):
                return n and 1 + depth(n - 1)

            self.assertRaises(RecursionError, depth, DEEP)
            self.assertEqual([depth(400), depth(400), depth.cache_info().hits], [400, 400, 1])


if __name__ == "__main__":
    unittest.main()
