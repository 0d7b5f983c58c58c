"""Choosing a few different cuts among many. Near twins slow the linear program, and add little."""

import numpy as np

from libc.math cimport sqrt
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from icosian.tours.engine.proof.cuts.pool cimport Pool, Run
from icosian.tours.engine.proof.cuts.support cimport Arc, Support

# Two cuts are twins if the edges that leave their first sets have a cosine above this.
cdef double TWINS = 0.6


def choose(Pool pool not None, Support graph not None, size_t most):
    """The numbers of the deepest cuts, but none that is the twin of a deeper one."""
    cdef vector[vector[int]] leaving = vector[vector[int]](pool.cuts.size())
    cdef vector[pair[double, int]] ranked
    cdef unordered_map[int, vector[int]] users  # the chosen cuts that each edge leaves
    cdef vector[int] chosen
    cdef int number, index, edge
    cdef double slack
    with nogil:
        for number in range(<int>pool.cuts.size()):
            list_leaving(pool, number, graph, leaving[number])
            slack = pool.slack(number, graph)
            ranked.push_back(pair[double, int](slack / sqrt(1 + leaving[number].size()), number))
        sort(ranked.begin(), ranked.end())
        for index in range(<int>ranked.size()):
            number = ranked[index].second
            if chosen.size() < most and not has_twin(number, leaving, users):
                chosen.push_back(number)
                for edge in leaving[number]:
                    users[edge].push_back(number)
    return np.array(chosen, dtype=np.int32)


cdef void list_leaving(Pool pool, int number, Support graph, vector[int]& edges) noexcept nogil:
    cdef Run run
    cdef Arc arc
    cdef int site
    pool.mark(pool.cuts[number][0], 1)
    for run in pool.cuts[number][0]:
        for site in range(run.begin, run.end):
            for arc in graph.arcs[site]:
                if not pool.marks[arc.head]:
                    edges.push_back(arc.edge)
    pool.mark(pool.cuts[number][0], 0)


cdef bint has_twin(
    int number, vector[vector[int]]& leaving, unordered_map[int, vector[int]]& users
) noexcept nogil:
    cdef unordered_map[int, int] shared
    cdef int edge, other
    for edge in leaving[number]:
        for other in users[edge]:
            shared[other] += 1
            if shared[other] > TWINS * sqrt(leaving[number].size() * leaving[other].size()):
                return True
    return False
