import json
import subprocess
from pathlib import Path

from orrery_env import program

CHECKOUT = Path(__file__).parents[2]


def orrery(*arguments):
    return subprocess.run([program(), *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def calls(trace):
    return [(step["tool"], step["arguments"]) for step in trace["steps"]]
