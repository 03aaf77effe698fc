from __future__ import annotations

import datetime
import enum
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Line:
    item: str
    colour: Colour
    note: str | None
    parts: list[Line] = field(default_factory=list)


class Address(TypedDict):
    city: str
    floor: NotRequired[int | None]


class Point(NamedTuple):
    x: int
    y: float = 0.5


class Hints:
    def plain(self, text: str, count: int = 2, share: float = 0.5, flag: bool = False):
        """Take plain values.

        Args:
            text: Some words,
                on two lines.
            count (int): How many.

        Returns:
            Them.
        """
        return repr((text, count, share, flag))

    def optional(self, given: int | None, kept: str | None = "x"):
        """Take null.

        :param given: Or nothing.
        """
        return repr((given, kept))

    def choose(self, way: Literal["road", "air"], colour: Colour = Colour.RED):
        return repr((way, colour))

    def collect(self, tags: set[str], pair: tuple[str, int], stock: dict[int, list[Colour]]):
        return repr((sorted(tags), pair, stock))

    def order(self, line: Line):
        return repr(line)

    def send(self, to: Address, at: Point):
        return repr((to, at))

    def pay(self, amount: Decimal, day: datetime.date, /, *, memo: Annotated[str, "Why."] = ""):
        return repr((amount, day, memo))

    def mixed(self, key: int | str, anything: Any = None):
        return repr((key, anything))

    def unhinted(self, size, names, limit=3):
        """Take what the docstring says.

        Parameters
        ----------
        size : int
            How large.
        names : list of str
        """
        return repr((size, names, limit))

    def close(self, name: str, **others):
        return repr((name, others))

    def startEngine(self):
        return "started"

    @staticmethod
    async def later(seconds: float):
        import asyncio

        async def wait(n):
            await asyncio.sleep(n * seconds)
            return await asyncio.to_thread(str, n)

        return [await done for done in asyncio.as_completed([wait(2), wait(1)])]

    @property
    def hidden(self):
        return 1
