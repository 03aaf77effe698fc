"""testdata/shipments.go and its referee, as one would write them in Python.

It has the tools that the online policy calls. It checks no schema and keeps no record of its steps.
It is in the subset of Python that Monty runs.
"""

from typing import Any

Json = dict[str, Any]

# fmt: off
PLACES = [
    "Duncroft", "Elmfield", "Rookhurst", "Beechhurst", "Aspenmere", "Ashstead", "Ravenby", "Hollycroft",
    "Briarstead", "Deephurst", "Copperton", "Fernvale", "Cedarbridge", "Whiteford", "Stonemead", "Willowcombe",
    "Redbank", "Rushvale", "Colddale", "Marshby", "Lindenhurst", "Hazeldale", "Maplegate", "Hawwick",
    "Heronbrook", "Alderridge", "Highport", "Birchcombe", "Blackcombe", "Millbury", "Clayholme", "Beaconton",
]
# fmt: on
GOODS = ["asphalt", "kerbstones", "drain covers"]
DEALERS = [
    ("Galloway Brothers", "Yewcroft", "Felix Kowalski"),
    ("Takeda Limited", "Kingsholme", "Viktor Barros"),
    ("Carvalho Partners", "Newvale", "Hugo Hoang"),
    ("Valdez and Sons", "Hartmead", "Carmen Alvarez"),
]


def euros(n: int) -> str:
    return "1 euro" if n == 1 else f"{n} euros"


class Referee:
    def __init__(self, public: Json, profit: list[int]) -> None:
        self.period, self.weight, self.fee = public["period"], public["weight"], public["fee"]
        self.profit = profit
        self.status = ["unseen"] * len(profit)
        self.now, self.left, self.earned = 0, public["budget"], 0

    def move(self, name: str, i: int) -> int:
        cost = self.fee if name == "appraise" else self.weight[i]
        if self.status[i] == "take" or self.status[i] == name or self.period[i] != self.now or cost > self.left:
            raise ValueError(f"{name}({i}) is illegal")
        self.status[i] = name
        self.left -= cost
        if name == "take":
            self.earned += self.profit[i]
        return self.profit[i]

    def next(self) -> None:
        self.now += 1


class Episode:
    def __init__(self, task: Json) -> None:
        public = task["public"]
        self.referee = Referee(public, task["hidden"]["profit"])
        self.period, self.weight, self.sticker = public["period"], public["weight"], public["sticker"]
        self.fee, self.funds, self.budget = public["fee"], public["budget"], public["budget"]
        self.weeks = self.period[-1] + 1
        self.profit: list[int | None] = [None] * len(self.weight)
        self.owned = [False] * len(self.weight)
        self.journal = [""] * 6
        self.now, self.earned, self.bought, self.moves = 0, 0, 0, 0

    def instruction(self) -> str:
        return (
            "You have just started as the buyer at Chaudhry and Company, whose business is described as "
            f"“Road Surfacing”. Over {self.weeks} weeks, dealers are offering you {len(self.weight)} shipments of "
            "asphalt, kerbstones and drain covers. You are asked to buy those whose true profits add up to the most."
            f"\n\nYou have {euros(self.funds)} for the whole job. Nothing is ever added to this budget, and what you "
            "leave unspent is worth nothing. Each shipment is sold whole, at its listed price, during its own week "
            "only. Do not trust the advertised profits: a true profit may be up to 80% higher or lower. "
            f"appraise_shipment shows the true profit of a shipment on offer, for {euros(self.fee)} from the same "
            "budget.\n\nCall end_week to move on, at no cost. The job ends when the last week does; if you stop "
            "sooner, you keep the profits made so far.\n\nReading the records costs nothing; browse_shipments is a "
            "good place to start. Tools refer to shipments by their codes."
        )

    def call(self, tool: str, arguments: Json) -> Json:
        return TOOLS[tool](self, arguments)

    def standing(self, i: int) -> str:
        if self.owned[i]:
            return "bought"
        if self.period[i] > self.now:
            return "still to come"
        return "expired" if self.period[i] < self.now else "on offer"

    def find(self, code: str) -> int:
        code = code.strip().upper()
        i = int(code[4:]) - 101
        if not code.startswith("SHP-") or not 0 <= i < len(self.weight):
            raise ValueError("No shipment has that code.")
        return i

    def pay(self, move: str, i: int, cost: int) -> int:
        if self.standing(i) != "on offer":
            raise ValueError(f"SHP-{101 + i} is not on offer during week {self.now + 1}.")
        if cost > self.budget:
            raise ValueError(f"That costs {euros(cost)}, and the budget has only {euros(self.budget)} left.")
        profit = self.referee.move(move, i)
        self.profit[i] = profit
        self.budget -= cost
        return profit

    def with_totals(self, result: Json) -> Json:
        result["current_week"] = min(self.now + 1, self.weeks)
        result["budget_left"] = euros(self.budget)
        result["shipments_bought"] = self.bought
        result["profit_so_far"] = euros(self.earned)
        return result

    def done(self, result: Json) -> Json:
        self.journal[self.moves % 6] = result["message"]
        self.moves += 1
        return self.with_totals(result)


def browse_shipments(ep: Episode, arguments: Json) -> Json:
    first = 40 * (arguments.get("page", 1) - 1)
    rows = [
        {
            "shipment": f"SHP-{101 + i}",
            "name": f"{PLACES[i]} {GOODS[i % 3]}",
            "week": ep.period[i] + 1,
            "price": euros(ep.weight[i]),
            "advertised_profit": euros(ep.sticker[i]),
            "true_profit": None if profit is None else euros(profit),
            "status": ep.standing(i),
        }
        for i, profit in enumerate(ep.profit[first : first + 40], first)
    ]
    return {"message": "The shipments.", "rows": rows}


def browse_dealers(ep: Episode, arguments: Json) -> Json:
    n = len(ep.weight)
    rows = [
        {"dealer": f"DLR-{11 + i}", "name": name, "town": town, "contact": contact, "shipments": (n - i + 3) // 4}
        for i, (name, town, contact) in enumerate(DEALERS)
    ]
    return {"message": "The dealers.", "rows": rows}


def read_terms(ep: Episode, arguments: Json) -> Json:
    return {
        "message": "These terms apply throughout.",
        "starting_budget": euros(ep.funds),
        "fee_to_appraise_a_shipment": euros(ep.fee),
        "weeks": ep.weeks,
    }


def check_progress(ep: Episode, arguments: Json) -> Json:
    return ep.with_totals({"message": "Here is the position so far."})


def appraise_shipment(ep: Episode, arguments: Json) -> Json:
    i = ep.find(arguments["shipment_id"])
    if ep.profit[i] is not None:
        raise ValueError(f"The true profit of SHP-{101 + i} is known already.")
    profit = ep.pay("appraise", i, ep.fee)
    message = f"The valuer has reported on SHP-{101 + i}."
    return ep.done({"message": message, "true_profit": euros(profit), "fee_paid": euros(ep.fee)})


def purchase_shipment(ep: Episode, arguments: Json) -> Json:
    i = ep.find(arguments["shipment_id"])
    profit = ep.pay("take", i, ep.weight[i])
    ep.owned[i] = True
    ep.earned += profit
    ep.bought += 1
    message = f"Bought SHP-{101 + i}."
    return ep.done({"message": message, "price_paid": euros(ep.weight[i]), "true_profit": euros(profit)})


def end_week(ep: Episode, arguments: Json) -> Json:
    ep.referee.next()
    ep.now += 1
    if ep.now == ep.weeks:
        return ep.done({"message": "The last week is over, and so is the job."})
    return ep.done({"message": f"Week {ep.now + 1} has begun."})


TOOLS = {
    "browse_shipments": browse_shipments,
    "browse_dealers": browse_dealers,
    "read_terms": read_terms,
    "check_progress": check_progress,
    "appraise_shipment": appraise_shipment,
    "purchase_shipment": purchase_shipment,
    "end_week": end_week,
}
