"""One comb, and the local search that makes a fractional tour violate it.

A comb is a handle and an odd number t of disjoint teeth, each partly inside the handle and partly
outside. In every tour their borders add up to at least 3t + 1 (Groetschel and Padberg, 1979). So
its slack is the handle's border less 1, plus each tooth's border less 3. The search makes each
border small by itself, growing or shrinking the set greedily as Naddef and Thienel (2002) do.
"""

cimport cython
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.proof.cuts.support cimport SupportArc, SupportGraph

cdef double EPSILON = 1e-6
cdef double NO_COMB = 1e9
# A push gives up after this many vertices, or once the border has grown by this much. Larger values
# find a few more combs, slowly.
cdef size_t LONGEST_PUSH = 20
cdef double MOST_GROWTH = 1.6


@cython.final
cdef class Comb:
    def __init__(self, SupportGraph graph not None):
        self.graph = graph
        self.in_handle.resize(graph.size)
        self.tooth_of.resize(graph.size)
        self.stamps.resize(graph.size)
        self.changes.resize(graph.size)
        self.parts.resize(1)

    cdef void start(self, vector[int]& handle) noexcept nogil:
        """Start again with this handle, and no teeth."""
        cdef int vertex
        while self.parts.size() > 1:
            self.drop_tooth(self.parts.size() - 1)
        for vertex in self.parts[HANDLE].members:
            self.in_handle[vertex] = False
        self.parts[HANDLE].members, self.parts[HANDLE].border = handle, 0
        for vertex in handle:
            self.parts[HANDLE].border += self.change(HANDLE, vertex)
            self.flip(HANDLE, vertex)

    cdef bint add_tooth(self, vector[int]& members) noexcept nogil:
        """Add a tooth, unless it meets another or lies on one side of the handle."""
        cdef int tooth = self.parts.size(), vertex, inside = 0
        for vertex in members:
            if self.tooth_of[vertex]:
                return False
            inside += self.in_handle[vertex]
        if inside == 0 or inside == <int>members.size():
            return False
        self.parts.resize(tooth + 1)
        self.parts[tooth].members = members
        for vertex in members:
            self.parts[tooth].border += self.change(tooth, vertex)
            self.flip(tooth, vertex)
        return True

    cdef double tighten(self) noexcept nogil:
        """Complete the comb and improve it. Returns its slack, and leaves its parts compacted."""
        cdef int part, worst = 1
        for part in range(1, <int>self.parts.size()):
            self.improve(part)
        self.grow_teeth()
        if self.parts.size() < 3:
            return NO_COMB
        if self.improve(HANDLE):
            self.grow_teeth()
        if self.parts.size() % 2:
            for part in range(1, <int>self.parts.size()):
                if self.parts[part].border > self.parts[worst].border:
                    worst = part
            self.drop_tooth(worst)
            if self.parts.size() < 4:
                return NO_COMB
            self.improve(HANDLE)
        for part in range(1, <int>self.parts.size()):
            self.improve(part)
        return self.slack()

    cdef double slack(self) noexcept nogil:
        cdef double slack = 2
        cdef int part
        for part in range(<int>self.parts.size()):
            slack += self.parts[part].border - 3
        return slack

    cdef void grow_teeth(self) noexcept nogil:
        """Try a tooth around each edge that leaves the handle, from the highest value down."""
        cdef vector[pair[double, pair[int, int]]] leaving
        cdef vector[int] ends = vector[int](2)
        cdef int vertex, index, tooth
        cdef SupportArc arc
        self.compact(HANDLE)
        for vertex in self.parts[HANDLE].members:
            for arc in self.graph.arcs[vertex]:
                if not self.in_handle[arc.head]:
                    leaving.push_back(
                        pair[double, pair[int, int]](-arc.value, pair[int, int](vertex, arc.head))
                    )
        sort(leaving.begin(), leaving.end())
        for index in range(<int>leaving.size()):
            ends[0], ends[1] = leaving[index].second.first, leaving[index].second.second
            tooth = self.parts.size()
            if self.add_tooth(ends):
                self.improve(tooth)
                if self.parts[tooth].border > 3 - EPSILON:
                    self.drop_tooth(tooth)

    cdef void drop_tooth(self, int tooth) noexcept nogil:
        """Remove a tooth. The last tooth takes its number."""
        cdef int last = self.parts.size() - 1, vertex
        self.compact(tooth)
        for vertex in self.parts[tooth].members:
            self.tooth_of[vertex] = 0
        if tooth != last:
            self.compact(last)
            self.parts[tooth] = self.parts[last]
            for vertex in self.parts[tooth].members:
                self.tooth_of[vertex] = tooth
        self.parts.pop_back()

    cdef bint improve(self, int part) noexcept nogil:
        """Push from every vertex along the part's border until none gains. True if any did."""
        cdef vector[int] starts
        cdef double first = self.parts[part].border, before = first + 1
        cdef int vertex
        cdef SupportArc arc
        self.compact(part)
        while 2 + EPSILON < self.parts[part].border < before:
            before = self.parts[part].border
            self.stamp += 1
            starts.clear()
            for vertex in self.parts[part].members:
                for arc in self.graph.arcs[vertex]:
                    if self.has(part, arc.head):
                        continue
                    if self.stamps[vertex] != self.stamp:
                        starts.push_back(vertex)
                    if self.stamps[arc.head] != self.stamp:
                        starts.push_back(arc.head)
                    self.stamps[vertex] = self.stamps[arc.head] = self.stamp
            for vertex in starts:
                if self.parts[part].border > 2 + EPSILON and self.may_flip(part, vertex):
                    self.push(part, vertex)
            self.compact(part)
        return self.parts[part].border < first

    cdef bint push(self, int part, int vertex) noexcept nogil:
        """Move the vertex across the part's border, and then the neighbours that add least to it.

        Stops as soon as the border is smaller than at first. If it never is, all is undone.
        """
        cdef bint leaves = self.has(part, vertex)
        cdef double growth = self.change(part, vertex), least
        cdef int other
        cdef SupportArc arc
        self.stamp += 1
        self.trail.clear()
        self.frontier.clear()
        while growth <= MOST_GROWTH and self.trail.size() < LONGEST_PUSH:
            self.flip(part, vertex)
            self.trail.push_back(vertex)
            if growth < -EPSILON:
                self.parts[part].border += growth
                for vertex in self.trail:
                    self.parts[part].members.push_back(vertex)
                return True
            for arc in self.graph.arcs[vertex]:
                if self.stamps[arc.head] == self.stamp:
                    self.changes[arc.head] -= 2 * arc.value
                elif self.has(part, arc.head) == leaves:
                    self.stamps[arc.head] = self.stamp
                    self.changes[arc.head] = self.change(part, arc.head)
                    self.frontier.push_back(arc.head)
            self.changes[vertex] = least = NO_COMB
            for other in self.frontier:
                if self.changes[other] < least and self.may_flip(part, other):
                    vertex, least = other, self.changes[other]
            self.steps += self.frontier.size()
            growth += least
        for vertex in self.trail:
            self.flip(part, vertex)
        return False

    cdef void compact(self, int part) noexcept nogil:
        """Drop former members and repeats from the part's list."""
        cdef vector[int]* members = &self.parts[part].members
        cdef int vertex, kept = 0
        self.stamp += 1
        self.steps += members.size()
        for vertex in members[0]:
            if self.has(part, vertex) and self.stamps[vertex] != self.stamp:
                self.stamps[vertex], members[0][kept] = self.stamp, vertex
                kept += 1
        members.resize(kept)

    cdef inline bint has(self, int part, int vertex) noexcept nogil:
        return self.in_handle[vertex] if part == HANDLE else self.tooth_of[vertex] == part

    cdef inline bint may_flip(self, int part, int vertex) noexcept nogil:
        """Whether the teeth would stay disjoint, with a vertex on each side of the handle."""
        cdef int tooth = self.tooth_of[vertex]
        if tooth == 0:
            return True
        if part != HANDLE and part != tooth:
            return False
        return self.parts[tooth].counts[self.in_handle[vertex]] > 1

    cdef inline double change(self, int part, int vertex) noexcept nogil:
        """What flipping the vertex would add to the part's border."""
        cdef bint side = self.has(part, vertex)
        cdef double change = 0
        cdef SupportArc arc
        for arc in self.graph.arcs[vertex]:
            change += arc.value if self.has(part, arc.head) == side else -arc.value
        self.steps += self.graph.arcs[vertex].size()
        return change

    cdef inline void flip(self, int part, int vertex) noexcept nogil:
        self.parts[self.tooth_of[vertex]].counts[self.in_handle[vertex]] -= 1
        if part == HANDLE:
            self.in_handle[vertex] = not self.in_handle[vertex]
        else:
            self.tooth_of[vertex] = 0 if self.tooth_of[vertex] else part
        self.parts[self.tooth_of[vertex]].counts[self.in_handle[vertex]] += 1
