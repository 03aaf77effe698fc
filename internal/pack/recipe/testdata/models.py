"""pydantic, with its core linked in."""

import datetime
import importlib.metadata
import unittest

import _orrery
import pydantic


class Order(pydantic.BaseModel):
    count: pydantic.PositiveInt
    code: str = pydantic.Field("a1", pattern=r"^\w\d$")
    placed: pydantic.PastDate | None = None
    next: "Order | None" = None


class Models(unittest.TestCase):
    def test_validation(self):
        order = Order.model_validate_json('{"count": "3"}')
        self.assertEqual(order.model_dump_json(exclude_none=True), '{"count":3,"code":"a1"}')
        self.assertTrue(_orrery.same(order, order.model_copy(deep=True)))
        with self.assertRaises(pydantic.ValidationError) as caught:
            Order(count=0, code="aa")
        self.assertEqual([e["type"] for e in caught.exception.errors()], ["greater_than", "string_pattern_mismatch"])

    def test_it_reads_the_guests_clock(self):
        _orrery.set_clock(1_720_000_000 * 10**9)
        self.assertEqual(Order(count=1, placed="2024-07-01").placed, datetime.date(2024, 7, 1))
        self.assertRaises(pydantic.ValidationError, Order, count=1, placed="2024-07-05")

    def test_a_cycle_is_an_error(self):
        cycle = {"count": 1}
        cycle["next"] = cycle
        self.assertRaises(pydantic.ValidationError, Order.model_validate, cycle)

    def test_versions(self):
        self.assertEqual(importlib.metadata.version("pydantic"), pydantic.VERSION)
        self.assertIn(
            f"pydantic-core=={importlib.metadata.version('pydantic_core')}", importlib.metadata.requires("pydantic")
        )


if __name__ == "__main__":
    unittest.main()
