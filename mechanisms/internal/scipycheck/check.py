"""Solve tasks again with SciPy, and compare with Orrery's optima.

Reads what main.go prints. Each model follows the family's brief, in the task's
own units, and is shaped unlike Orrery's solver.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp, minimize

Values = dict[str, Any]
Rules = dict[str, str]
Terms = dict[Hashable, float]
Vector = NDArray[np.float64]


class Model:
    """A linear model over named variables, none negative, that HiGHS minimises."""

    def __init__(self) -> None:
        self.cost: Terms = {}
        self.most: list[float] = []
        self.whole: list[bool] = []
        self.rows: list[tuple[float, Terms, float]] = []

    def amount(self, name: Hashable, cost: float, most: float = np.inf) -> None:
        self.cost[name] = cost
        self.most.append(most)
        self.whole.append(False)

    def choice(self, name: Hashable, cost: float) -> None:
        self.amount(name, cost, 1)
        self.whole[-1] = True

    def require(self, low: float, terms: Terms, high: float) -> None:
        self.rows.append((low, terms, high))

    def least(self) -> float:
        low, terms, high = zip(*self.rows, strict=True)
        matrix = [[row.get(name, 0) for name in self.cost] for row in terms]
        result = milp(
            list(self.cost.values()),
            integrality=self.whole,
            bounds=Bounds(0, self.most),
            constraints=LinearConstraint(matrix, low, high),
            options={"mip_rel_gap": 0},
        )
        if not result.success:
            raise RuntimeError(result.message)
        return float(result.fun)


def lp(v: Values, rules: Rules) -> float:
    """Balance the stock of each resource from one period to the next."""
    m = Model()
    periods, products = range(len(v["supply"])), range(len(v["margin"]))
    for t in periods:
        for p in products:
            m.amount(("make", t, p), -v["margin"][p], v["demand"][t][p])
        for r, supply in enumerate(v["supply"][t]):
            m.amount(("left", t, r), 0)
            balance: Terms = {("make", t, p): v["usage"][p][r] for p in products}
            balance["left", t, r] = 1
            if t > 0 and rules["leftovers"] == "carry":
                balance["left", t - 1, r] = -1
            m.require(supply, balance, supply)
    if rules["minimums"] == "yes":
        for p in products:
            m.amount(("short", p), v["penalty"])
            made: Terms = {("make", t, p): 1 for t in periods}
            m.require(v["minimum"][p], made | {("short", p): 1}, np.inf)
    return -m.least()


def qp(v: Values, rules: Rules) -> float:
    """Climb the net return with SLSQP."""
    rate, curvature, overlap, budget, penalty = (
        np.array(v.get(key, 0)) / 1000 for key in ("rate", "curvature", "overlap", "budget", "penalty")
    )
    a, b = np.array(v["pairs"]).T
    cap = np.array(v["cap"]) / 1000 if rules["caps"] == "yes" else np.inf

    def loss(x: Vector) -> float:
        returns = rate @ x - curvature @ x**2 - overlap @ (x[a] * x[b])
        return float(penalty * (budget - x.sum()) - returns)

    result = minimize(
        loss,
        np.zeros(len(rate)),
        method="SLSQP",
        jac="3-point",
        bounds=Bounds(0, cap),
        constraints=LinearConstraint(np.ones(len(rate)), ub=budget),
        options={"ftol": 1e-8, "maxiter": 1000},
    )
    if not result.success:
        raise RuntimeError(result.message)
    return -float(result.fun)


def facility(v: Values, rules: Rules) -> float:
    """Choose sites, and assign each client to one that is open."""
    m = Model()
    sites = range(len(v["opening"]))
    for s in sites:
        m.choice(("open", s), v["opening"][s])
    if rules["openings"] == "limited":
        m.require(0, {("open", s): 1 for s in sites}, v["limit"])
    for c in range(len(v["cost"][0])):
        served: Terms = {("serve", s, c): 1 for s in sites}
        for s in sites:
            m.choice(("serve", s, c), v["cost"][s][c])
            m.require(0, {("open", s): 1, ("serve", s, c): -1}, 1)
        if rules["outsourcing"] == "allowed":
            m.choice(("outsource", c), v["outside"][c])
            served["outsource", c] = 1
        m.require(1, served, 1)
    return m.least() / v["scale"]


def knapsack(v: Values, rules: Rules) -> float:
    """Choose each item in at most one of the periods that offer it."""
    m = Model()
    periods = v["period"][-1] + 1
    weights: Terms = {}
    taken: dict[int, Terms] = defaultdict(dict)
    for i, first in enumerate(v["period"]):
        offered = range(first, periods if rules["offers"] == "stay" else first + 1)
        for t in offered:
            m.choice((i, t), -v["profit"][i])
            weights[i, t] = v["weight"][i]
            taken[t][i, t] = 1
        m.require(0, {(i, t): 1 for t in offered}, 1)
    m.require(0, weights, v["budget"])
    if rules["takes"] == "capped":
        for terms in taken.values():
            m.require(0, terms, v["cap"])
    return -m.least() / v["scale"]


# Each model, with the difference that it may show. Orrery rounds the optimum of
# lp down to a thousandth; the rest is SciPy's own precision.
MODELS: dict[str, tuple[Callable[[Values, Rules], float], float]] = {
    "lp": (lp, 1e-3 + 1e-6),
    "qp": (qp, 1e-5),
    "facility": (facility, 1e-5),
    "knapsack": (knapsack, 1e-5),
}


def main(count: int) -> int:
    """Return 0 if SciPy agrees on `count` tasks of every family."""
    agreed: dict[str, list[float]] = {family: [] for family in MODELS}
    for line in sys.stdin:
        solved = json.loads(line)
        task, ours = solved["task"], solved["optimum"]
        model, allowed = MODELS[task["family"]]
        theirs = model(task["public"] | task["hidden"], task["rules"])
        if abs(theirs - ours) <= allowed:
            agreed[task["family"]].append(abs(theirs - ours))
        else:
            name = " ".join(str(task[key]) for key in ("family", "size", "rules"))
            print(f"{name} seed {solved['seed']}: Orrery {ours}, SciPy {theirs}")
    for family, gaps in agreed.items():
        worst = max(gaps, default=0)
        print(f"{family}: SciPy agrees on {len(gaps)} of {count}, within {worst:.1e}")
    return int(any(len(gaps) != count for gaps in agreed.values()))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
