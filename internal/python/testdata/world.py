import datetime
import decimal
import functools
import os
import pathlib
import random
import re
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
import zoneinfo


class World:
    def __init__(self):
        self.count = 0
        self.folder = pathlib.Path("/tmp/notes")
        self.folder.mkdir()
        self.db = sqlite3.connect(":memory:")
        self.db.execute("create table seen (word text)")

    def chance(self):
        return [random.random(), str(uuid.uuid4()), os.urandom(4).hex(), hash("word")]

    def draw_long(self):
        own = random.Random(7)
        return [own.choice(range(10**10)), own.sample(range(10**12), 2)]

    def clock(self):
        print("to no one")
        before = time.monotonic()
        time.sleep(90)
        now = datetime.datetime.now(zoneinfo.ZoneInfo("Asia/Tokyo"))
        return [now.strftime("%F %R %Z"), round(time.monotonic() - before)]

    def library(self):
        day = datetime.datetime.strptime("3 May 2024", "%d %B %Y").date()
        return [day, decimal.Decimal("0.1") * 3, re.sub(r"(?i)é(\w)", r"\1", "cafÉs"), {3, 1}, float("nan")]

    def note(self, word: str, fail: bool = False):
        self.count += 1
        self.db.execute("insert into seen values (?)", [word])
        (self.folder / word).write_text(word * 2)
        if fail:
            raise LookupError(f"no {word}")
        return self.count

    def recurse(self, through: str, depth: int):
        def plain(n):
            return n and 1 + plain(n - 1)

        @functools.cache
        def cached(n):
            return n and 1 + cached(n - 1)

        return {"python": plain, "c": cached}[through](depth)

    def spin(self):
        while True:
            self.count += 1

    def eat(self):
        hoard = []
        while True:
            hoard.append(bytearray(1 << 24))

    def dial(self):
        socket.socket()

    def spawn(self):
        subprocess.run(["true"])

    def leave(self):
        sys.exit(3)

    def look(self):
        return sorted(os.listdir("/app")), os.path.exists("/checker")
