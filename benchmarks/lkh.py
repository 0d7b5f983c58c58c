"""A peer of `tours.py`: one run of LKH, through elkai, on the points in a .npy file.

It has no time limit, so it runs in a process that can be stopped.
"""

import json
import sys
import time

import elkai
import numpy as np

if __name__ == "__main__":
    points = {str(index): tuple(point) for index, point in enumerate(np.load(sys.argv[1]).tolist())}
    started = time.perf_counter()
    order = elkai.Coordinates2D(points).solve_tsp(runs=1)
    print(
        json.dumps({"order": list(map(int, order[:-1])), "seconds": time.perf_counter() - started})
    )
