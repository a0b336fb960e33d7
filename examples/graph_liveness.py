"""Liveness of the variables of a flow chart, which has nothing to do with MLIR."""

import networkx

from dfa.lattices import MaySet
from dfa.solver.graphs import solve

chart = networkx.DiGraph()
chart.add_node("n = input()", writes={"n"}, reads=set())
chart.add_node("total = 0", writes={"total"}, reads=set())
chart.add_node("while n", writes=set(), reads={"n"})
chart.add_node("total += n", writes={"total"}, reads={"total", "n"})
chart.add_node("n -= 1", writes={"n"}, reads={"n"})
chart.add_node("print(total)", writes=set(), reads={"total"})
networkx.add_path(chart, ["n = input()", "total = 0", "while n", "print(total)"])
networkx.add_cycle(chart, ["while n", "total += n", "n -= 1"])


def live_before(step, live):
    return live - chart.nodes[step]["writes"] | chart.nodes[step]["reads"]


liveness = solve(chart, MaySet(), live_before, backward=True)

if __name__ == "__main__":
    for step, live in liveness.before.items():
        print(f"{step:14}{' '.join(sorted(live))}".rstrip())
