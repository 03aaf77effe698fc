"""What ordinary code does with the standard library must work, or raise an ordinary exception."""

import asyncio
import collections
import datetime
import decimal
import errno
import gzip
import hashlib
import importlib
import os
import pathlib
import pkgutil
import platform
import queue
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import urllib.request
import uuid
import zipfile
import zoneinfo
from xml.etree import ElementTree

import _orrery

SERVER = sys.argv.pop()  # the URL of the test's own


class Modules(unittest.TestCase):
    def test_all_import_but_those_that_need_a_missing_c_module(self):
        missing = set()
        for module in pkgutil.iter_modules(["/lib/python3.13"]):
            try:
                if module.name != "this" and not module.name.startswith("_"):
                    importlib.import_module(module.name)
            except ImportError:
                missing.add(module.name)
        self.assertEqual(missing, {"bz2", "lzma", "pty", "ssl", "tty"})
        for name in sys.builtin_module_names:
            importlib.import_module(name)

    def test_c_modules(self):
        self.assertEqual(gzip.decompress(gzip.compress(b"x" * 999)), b"x" * 999)
        self.assertEqual(hashlib.sha256(b"abc").hexdigest()[:16], "ba7816bf8f01cfea")
        self.assertEqual(ElementTree.fromstring("<a b='c'/>").attrib, {"b": "c"})
        self.assertEqual("\N{DEGREE SIGN}", "\xb0")
        self.assertEqual(platform.python_version_tuple()[:2], ("3", "13"))
        self.assertIn("temporary", tempfile.__doc__.lower())

    def test_a_floats_repr_is_its_shortest(self):
        edges = "5e-324 2.2250738585072014e-308 1e-05 -0.1 0.0 1.0 123.456 1e+16 1e+23 1.7976931348623157e+308"
        for text in edges.split():
            self.assertEqual(repr(float(text)), text)
        for n in range(1, 200):
            value = 1.7**n / 3e20
            shortest = next(text for digits in range(17) if float(text := f"{value:.{digits}e}") == value)
            self.assertEqual(decimal.Decimal(repr(value)), decimal.Decimal(shortest))

    def test_sockets_processes_and_threads_are_refused(self):
        self.assertRaises(OSError, socket.socket)
        self.assertRaises(OSError, urllib.request.urlopen, SERVER)
        self.assertRaises(OSError, subprocess.run, ["true"])
        self.assertRaises(RuntimeError, threading.Thread(target=print).start)

    def test_an_await_that_nothing_can_end_is_an_error(self):
        with self.assertRaises(OSError) as caught:
            asyncio.run(asyncio.Event().wait())
        self.assertEqual(caught.exception.errno, errno.EDEADLK)

    def test_a_pair_of_sockets(self):
        left, right = socket.socketpair()
        with left, right:
            left.sendall(b"abc")
            self.assertEqual([right.recv(2), right.recv(2)], [b"ab", b"c"])
            right.setblocking(False)
            self.assertRaises(BlockingIOError, right.recv, 1)
            left.close()
            self.assertEqual(right.recv(1), b"")
            self.assertRaises(BrokenPipeError, right.send, b"x")


class Files(unittest.TestCase):
    def test_copies_and_archives(self):
        with tempfile.TemporaryDirectory() as folder:
            copy = pathlib.Path(shutil.copytree("/usr/share/zoneinfo/Europe", folder + "/zones"))
            self.assertEqual((copy / "Oslo").read_bytes()[:4], b"TZif")
            with zipfile.ZipFile(shutil.make_archive(folder + "/all", "zip", copy)) as archive:
                self.assertEqual(sorted(archive.namelist()), os.listdir("/usr/share/zoneinfo/Europe"))
        self.assertFalse(os.path.exists(folder))

    def test_a_database_in_a_file(self):
        path = tempfile.mkdtemp() + "/shop.db"
        first, second = sqlite3.connect(path), sqlite3.connect(path)
        first.executescript("create table t(x); insert into t values (1); begin; insert into t values (2); rollback")
        self.assertEqual(second.execute("select x, sqrt(4) from t").fetchall(), [(1, 2.0)])
        first.execute("insert into t values (3)")
        self.assertEqual(second.execute("select x from t").fetchall(), [(1,)])
        self.assertRaisesRegex(sqlite3.OperationalError, "locked", second.execute, "insert into t values (4)")
        second.rollback()
        first.commit()
        self.assertEqual(second.execute("select x from t").fetchall(), [(1,), (3,)])
        first.close()
        second.close()

    def test_a_module_that_was_just_written_imports(self):
        sys.path.append(folder := tempfile.mkdtemp())
        self.assertRaises(ImportError, importlib.import_module, "fresh")
        pathlib.Path(folder, "fresh.py").write_text("x = 7")
        self.assertEqual(importlib.import_module("fresh").x, 7)

    def test_the_working_folder_is_clean(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir("/usr/share")
        os.chdir("../../lib/.")
        self.assertEqual(os.getcwd(), "/lib")
        self.assertRaises(FileNotFoundError, os.chdir, "nowhere")

    def test_devices(self):
        with open(os.devnull, "r+") as null:
            null.write("lost")
            null.seek(0)
            self.assertEqual(null.read(), "")
        self.assertFalse(sys.stdout.isatty())
        self.assertEqual(sys.stdin.read(), "")
        self.assertEqual(pathlib.Path.home(), pathlib.Path("/tmp"))

    def test_refusals(self):
        def code(action, *arguments):
            with self.assertRaises(OSError) as caught:
                action(*arguments)
            return caught.exception.errno

        self.assertEqual(code(os.rename, "/tmp", "/elsewhere"), errno.EBUSY)
        self.assertEqual(code(os.symlink, "/tmp", "/link"), errno.ENOTSUP)
        self.assertEqual(code(os.mkdir, "/" + "x" * 300), errno.ENAMETOOLONG)
        with tempfile.TemporaryFile() as file:
            self.assertEqual(code(file.truncate, 1 << 40), errno.EFBIG)
        held = []
        self.assertEqual(code(held.extend, iter(lambda: os.open(os.devnull, os.O_RDONLY), None)), errno.EMFILE)
        for fd in held:
            os.close(fd)


class Clock(unittest.TestCase):
    def test_it_is_set_and_moves_on(self):
        steady = time.monotonic()
        _orrery.set_clock(1_720_000_000 * 10**9)
        time.sleep(3600)
        now = datetime.datetime.now(zoneinfo.ZoneInfo("Europe/Oslo"))
        self.assertEqual(now.isoformat(timespec="seconds"), "2024-07-03T12:46:40+02:00")
        self.assertAlmostEqual(time.monotonic() - steady, 3600, places=2)
        db = sqlite3.connect(":memory:")
        self.assertEqual(db.execute("select datetime('now')").fetchone(), ("2024-07-03 10:46:40",))
        db.close()
        _orrery.set_clock(0)
        self.assertLess(time.time(), 1)

    def test_the_usual_extensions_of_strftime(self):
        texts = [datetime.time(hour).strftime("%k|%l|%-l%P") for hour in (0, 7, 12, 19)]
        self.assertEqual(texts, [" 0|12|12am", " 7| 7|7am", "12|12|12pm", "19| 7|7pm"])

    def test_a_wait_moves_it(self):
        async def overlap():
            return await asyncio.gather(asyncio.sleep(50, "a"), asyncio.sleep(20, "b"))

        start = time.time()
        self.assertEqual(asyncio.run(overlap()), ["a", "b"])
        self.assertFalse(threading.Event().wait(300))
        self.assertRaises(queue.Empty, queue.SimpleQueue().get, timeout=4000)
        self.assertAlmostEqual(time.time() - start, 4350, places=1)

    def test_entropy_follows_its_seed(self):
        def draw(seed):
            _orrery.seed(seed)
            return os.urandom(13), uuid.uuid4()

        self.assertEqual(draw(5), draw(5))
        self.assertNotEqual(draw(5), draw(6))
        self.assertEqual(draw(0)[0][:8], (0xE220A8397B1DCDAF).to_bytes(8, "little"))  # SplitMix64's first word


class Record:
    def __init__(self, **fields):
        for name, value in fields.items():
            setattr(self, name, value)


class Text(str):
    pass


class Same(unittest.TestCase):
    def test_pairs(self):
        with_dict = Record()
        with_dict.__dict__ = {"a": [1]}
        alike = [
            ({"a": 1, 2: [3.5, None]}, {2: [3.5, None], "a": 1}),
            (Record(a=[1], b=2), Record(b=2, a=[1])),
            (Record(a=[1]), with_dict),
            (collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1)),
            (datetime.date(2020, 1, 1), datetime.date(2020, 1, 1)),
            (Text("a"), Text("a")),
        ]
        unlike = [
            ([1], [1.0]),
            ([1], [True]),
            ([1], (1,)),
            ([1], [1, 1]),
            ({1: 0}, {True: 0}),
            ({"a": 0}, {"b": 0}),
            (Record(a=1), Record(a=1, b=1)),
            (Record(a=1), Record(a=1.0)),
            (Record(a=[2]), with_dict),
            (Text("a"), Text("b")),
            (lambda: 0, lambda: 1),
            (Record, Text),
        ]
        for want, pairs in (True, alike), (False, unlike):
            for a, b in pairs:
                with self.subTest(a=a, b=b):
                    self.assertEqual((_orrery.same(a, b), _orrery.same(b, a)), (want, want))


if __name__ == "__main__":
    unittest.main()
