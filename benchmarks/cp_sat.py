"""The peer of `proofs.py`: CP-SAT's circuit constraint on a matrix in a .npy file.

It runs in a process of its own, because OR-Tools and highspy each bring their own HiGHS.
"""

import json
import sys
from itertools import permutations

import numpy as np
from ortools.sat.python import cp_model


def main(path: str, seconds: float, threads: int) -> None:
    costs = np.load(path).tolist()
    model = cp_model.CpModel()
    arcs = [(a, b, model.new_bool_var("")) for a, b in permutations(range(len(costs)), 2)]
    model.add_circuit(arcs)
    weights = [costs[a][b] for a, b, _ in arcs]
    model.minimize(cp_model.LinearExpr.weighted_sum([used for _, _, used in arcs], weights))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers = threads
    solver.parameters.subsolvers.append("max_lp")  # Two workers lack its cuts otherwise.
    is_proved = solver.solve(model) == cp_model.OPTIMAL
    bound = solver.best_objective_bound
    print(json.dumps({"proved": is_proved, "seconds": solver.wall_time, "bound": bound}))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]))
