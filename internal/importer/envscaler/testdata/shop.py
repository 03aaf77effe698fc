# A model-written environment in EnvScaler's style.
import uuid
from datetime import date


class Shop:
    def __init__(self):
        self.stock = {}
        self.orders = {}

    def look(self, item):
        return {"success": True, "data": self.stock[item]}

    def order(self, item, count):
        self.stock[item]["count"] -= count
        if self.stock[item]["count"] < 0:
            return {"success": False, "error": "too few"}
        self.orders[str(uuid.uuid4())] = {"item": item, "count": count}
        return {"success": True}

    def tag(self, name):
        self.tags = {7: {name}, "on": (date(2020, 1, 2),)}
