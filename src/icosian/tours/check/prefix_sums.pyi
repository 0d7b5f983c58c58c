import numpy as np
from scipy.sparse import csr_array

from icosian.core.arrays import Integers

def prefix_sums(matrix: csr_array[np.int64], rows: Integers, columns: Integers) -> Integers: ...
