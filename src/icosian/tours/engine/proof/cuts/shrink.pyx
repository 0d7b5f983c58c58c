"""Making a fractional tour's graph smaller, by merging vertices that a cut need not separate.

The safe rules are Padberg and Rinaldi's (1990). Each takes about O(m) in all.
"""

cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from icosian.core.partition cimport find_root
from icosian.core.random cimport random_below, random_fraction
from icosian.tours.engine.proof.cuts.support cimport Arc, Support

cdef double FULL = 1 - 1e-6


def for_subtours(Support graph not None):
    """If some set has a border below 2, then so has one in the result."""
    cdef Shrinker shrinker = Shrinker(graph)
    shrinker.merge_full_edges(needs_triangle=False)
    return shrinker.result()


def for_combs(Support graph not None):
    """Paths of full edges become single ones, and so do the triangles that act like them."""
    cdef Shrinker shrinker = Shrinker(graph)
    shrinker.merge_full_edges(needs_triangle=True)
    return shrinker.result()


def at_random(Support graph not None, double share, double widest, uint64_t seed):
    """Try `share` merges for each vertex, making no group with a border above `widest`.

    That is not safe, but it turns some combs into blossoms, which are easy to find.
    """
    cdef Shrinker shrinker = Shrinker(graph)
    for _ in range(<int>(share * graph.size + random_fraction(&seed))):
        shrinker.merge_closest(random_below(&seed, graph.size), widest, &seed)
    shrinker.merge_full_edges(needs_triangle=True)
    return shrinker.result()


@cython.final
cdef class Shrinker:
    cdef vector[int] parents
    cdef vector[vector[Arc]] arcs  # of each root; their heads are stale until it is tidied
    cdef vector[double] borders
    cdef vector[int] slots         # scratch for `tidy`, and otherwise -1

    def __init__(self, Support graph):
        self.parents = range(graph.size)
        self.arcs, self.borders = graph.arcs, graph.borders
        self.slots.assign(graph.size, -1)

    cdef void merge_full_edges(self, bint needs_triangle) noexcept nogil:
        cdef vector[int] pending = self.parents
        cdef int vertex
        cdef Arc arc, onward
        while not pending.empty():
            vertex = self.tidy(pending.back())
            pending.pop_back()
            for arc in self.arcs[vertex]:
                if arc.value < FULL or not self.are_whole(vertex, arc.head):
                    continue
                if not needs_triangle or self.has_triangle(vertex, arc.head):
                    self.merge(vertex, arc)
                    for onward in self.arcs[self.tidy(vertex)]:
                        pending.push_back(onward.head)
                    pending.push_back(vertex)
                    break

    cdef inline bint are_whole(self, int a, int b) noexcept nogil:
        """A group with a smaller border is a subtour, which must stay in sight."""
        return min(self.borders[a], self.borders[b]) >= 2 * FULL

    cdef bint has_triangle(self, int a, int b) noexcept nogil:
        """Whether the edges from these two to some third vertex add up to 1."""
        cdef Arc one, other
        for one in self.arcs[self.tidy(b)]:
            if one.head == a:
                continue
            if one.value >= FULL:
                return True
            for other in self.arcs[a]:
                if other.head == one.head and one.value + other.value >= FULL:
                    return True
        return False

    cdef void merge_closest(self, int vertex, double widest, uint64_t* random) noexcept nogil:
        cdef Arc arc, best = Arc(-1, -1, 0)
        cdef double border
        vertex = self.tidy(vertex)
        for arc in self.arcs[vertex]:
            border = self.borders[vertex] + self.borders[arc.head] - 2 * arc.value
            border -= 1e-3 * random_fraction(random)  # to break ties
            if border <= widest:
                best, widest = arc, border
        if best.head >= 0:
            self.merge(vertex, best)

    cdef void merge(self, int vertex, Arc arc) noexcept nogil:
        cdef Arc moved
        self.parents[arc.head] = vertex
        self.borders[vertex] += self.borders[arc.head] - 2 * arc.value
        for moved in self.arcs[arc.head]:
            self.arcs[vertex].push_back(moved)
        self.arcs[arc.head].clear()

    cdef int tidy(self, int vertex) noexcept nogil:
        """Leave the vertex's group with one arc to each neighbour, and return its root."""
        vertex = find_root(self.parents.data(), vertex)
        cdef vector[Arc]* arcs = &self.arcs[vertex]
        cdef int kept = 0, index
        cdef Arc arc
        for index in range(<int>arcs.size()):
            arc = arcs[0][index]
            arc.head = find_root(self.parents.data(), arc.head)
            if self.slots[arc.head] >= 0:
                arcs[0][self.slots[arc.head]].value += arc.value
            elif arc.head != vertex:
                self.slots[arc.head], arcs[0][kept] = kept, arc
                kept += 1
        arcs.resize(kept)
        for arc in arcs[0]:
            self.slots[arc.head] = -1
        return vertex

    cdef Support result(self):
        cdef Support shrunk = Support.__new__(Support)
        cdef int size = self.parents.size(), vertex, group
        cdef vector[int] roots
        cdef Arc arc
        shrunk.groups.resize(size)
        for vertex in range(size):
            if self.parents[vertex] == vertex:
                shrunk.groups[vertex] = roots.size()
                roots.push_back(vertex)
        shrunk.size = roots.size()
        shrunk.members.resize(shrunk.size)
        shrunk.arcs.resize(shrunk.size)
        for vertex in range(size):
            shrunk.groups[vertex] = shrunk.groups[find_root(self.parents.data(), vertex)]
            shrunk.members[shrunk.groups[vertex]].push_back(vertex)
        for group in range(shrunk.size):
            shrunk.borders.push_back(self.borders[roots[group]])
            for arc in self.arcs[self.tidy(roots[group])]:
                shrunk.arcs[group].push_back(Arc(shrunk.groups[arc.head], -1, arc.value))
        return shrunk
