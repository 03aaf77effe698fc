"""Does random things to the files in a folder, and prints what came of each."""

import errno
import os
import random
import stat
import sys

os.chdir(sys.argv[1])
pick = random.Random(int(sys.argv[2])).choice
opened = []


def path():
    return "/".join(pick("abcd") for _ in range(pick([1, 1, 1, 2, 2, 3])))


def keep_open(name, flags):
    opened.append(os.open(name, flags))
    if len(opened) > 4:
        os.close(opened.pop(0))


def on_a_file(action):
    return lambda: opened and stat.S_ISREG(os.fstat(fd := pick(opened)).st_mode) and action(fd)


def read(name):
    with open(name, "rb") as file:
        return file.read()


def describe(name):
    return sorted((e.name, e.is_dir()) for e in os.scandir(name)) if os.path.isdir(name) else os.stat(name).st_size


def flags():
    return pick([os.O_RDONLY, os.O_WRONLY, os.O_RDWR | os.O_APPEND, os.O_RDWR | os.O_TRUNC, os.O_RDWR]) | pick(
        [0, os.O_CREAT, os.O_CREAT | os.O_EXCL]
    )


def rename(old, new):
    # Systems differ on which of two faults to report.
    try:
        os.rename(old, new)
    except OSError:
        return "refused"


ACTIONS = {
    "open": lambda: keep_open(path(), flags()),
    "write": on_a_file(lambda fd: os.write(fd, pick([b"x", b"yy", b"z" * 30]))),
    "read": on_a_file(lambda fd: os.read(fd, pick([1, 5, 1000]))),
    "seek": on_a_file(lambda fd: os.lseek(fd, pick([-3, 0, 2, 20]), pick([os.SEEK_SET, os.SEEK_CUR, os.SEEK_END]))),
    "truncate": on_a_file(lambda fd: os.ftruncate(fd, pick([0, 3, 40]))),
    "read whole": lambda: read(path()),
    "describe": lambda: describe(path() + pick(["", "", "/", "/.", "/../a"])),
    "mkdir": lambda: os.mkdir(path()),
    "rmdir": lambda: os.rmdir(path()),
    "unlink": lambda: os.unlink(path()),
    "rename": lambda: rename(path(), path()),
}

for step in range(1500):
    name = pick(list(ACTIONS))
    try:
        print(step, name, ACTIONS[name]())
    except OSError as error:
        print(step, name, errno.errorcode[error.errno])
for name in sorted(os.path.join(folder, name) for folder, _, names in os.walk(".") for name in names):
    print(name, read(name))
