"""Finding the combs that a fractional tour violates.

A comb is a handle and an odd number t of disjoint teeth, each partly inside the handle and partly
outside. In every tour their borders add up to at least 3t + 1 (Groetschel and Padberg, 1979). So
its slack is the handle's border less 1, plus each tooth's border less 3.

`CombFinder` starts from likely handles and from older combs. `Comb` then makes each border small by
itself, growing or shrinking the set greedily as Naddef and Thienel (2002) do.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport next_random
from icosian.tours.engine.proof.cuts.pool cimport Cut, Set, SiteRun, TourCutPool
from icosian.tours.engine.proof.cuts.support cimport SupportArc, SupportGraph

cdef double EPSILON = 1e-6
cdef double NO_COMB = 1e9
# A push gives up after this many vertices, or once the border has grown by this much. Larger values
# find a few more combs, slowly.
cdef size_t LONGEST_PUSH = 20
cdef double MOST_GROWTH = 1.6
cdef double VIOLATED = -1e-3  # A comb is kept only if its slack is below this.


cdef enum:
    HANDLE = 0  # the number of the first part; the others are teeth


cdef struct CombPart:
    vector[int] members  # may also list former members, and repeats, until it is compacted
    double border
    int counts[2]        # of a tooth's vertices outside the handle, and inside


@cython.final
cdef class Comb:
    cdef SupportGraph graph
    cdef vector[CombPart] parts
    cdef vector[int] in_handle
    cdef vector[int] tooth_of      # or 0
    cdef int64_t steps

    cdef vector[int64_t] stamps    # scratch: `stamp` for the vertices that have been seen
    cdef int64_t stamp
    cdef vector[double] changes    # scratch for `push`
    cdef vector[int] trail, frontier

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


@cython.final
cdef class CombFinder:
    """Searches in `shrunk`, which was made from `whole`, and puts what it finds into `found`."""

    cdef SupportGraph shrunk
    cdef TourCutPool found
    cdef Comb comb
    cdef vector[int] vertex_of          # for each site, a vertex of `shrunk` or -1
    cdef unordered_set[uint64_t] tried  # hashes of combs before their search

    def __init__(
        self, SupportGraph whole not None, SupportGraph shrunk not None, TourCutPool found not None
    ):
        cdef int group, site, deciding
        cdef double ties, most
        cdef SupportArc arc
        self.shrunk, self.found, self.comb = shrunk, found, Comb(shrunk)
        # A set of an older comb may hold only some of a shrunk vertex's sites. One site then
        # decides whether the vertex is inside: the one with the most fractional edges to other
        # vertices.
        self.vertex_of.assign(whole.size, -1)
        for group in range(shrunk.size):
            most, deciding = -1, -1
            for site in shrunk.members[group]:
                ties = 0
                for arc in whole.arcs[site]:
                    if shrunk.groups[arc.head] != group:
                        ties += arc.value * (1.1 - arc.value)
                if ties > most:
                    most, deciding = ties, site
            self.vertex_of[deciding] = group

    def from_handles(
        self,
        SupportGraph coarse not None,
        const int[::1] members,
        const int[::1] starts,
        Meter meter,
    ):
        """Try rows of vertices of `coarse`, which was made from `shrunk`, as blossoms' handles."""
        cdef vector[char] inside = vector[char](coarse.size)
        cdef vector[int] handle
        cdef int row, vertex
        with nogil:
            for row in range(starts.shape[0] - 1):
                if starts[row + 1] - starts[row] < 3:
                    continue
                handle.assign(&members[starts[row]], &members[starts[row + 1] - 1] + 1)
                for vertex in handle:
                    inside[vertex] = True
                separate_teeth(coarse, handle, inside)
                self.start_blossom(coarse, handle, inside)
                for vertex in handle:
                    inside[vertex] = False
                if not self.search(meter):
                    break

    def from_cuts(self, TourCutPool pool not None, const int[::1] numbers, Meter meter not None):
        """Try older combs as they are, and their handles with new teeth."""
        cdef Cut* cut
        cdef vector[int] handle, members
        cdef int row, tooth
        with nogil:
            for row in range(numbers.shape[0]):
                cut = &pool.cuts[numbers[row]]
                handle = self.vertices_of(cut[0][HANDLE])
                self.comb.start(handle)
                for tooth in range(1, <int>cut.size()):
                    members = self.vertices_of(cut[0][tooth])
                    self.comb.add_tooth(members)
                if not self.search(meter):
                    break
                self.comb.start(handle)
                self.search(meter)

    cdef vector[int] vertices_of(self, Set& sites) noexcept nogil:
        cdef vector[int] vertices
        cdef SiteRun run
        cdef int site
        for run in sites:
            self.comb.steps += run.end - run.begin
            for site in range(run.begin, run.end):
                if self.vertex_of[site] >= 0:
                    vertices.push_back(self.vertex_of[site])
        return vertices

    cdef void start_blossom(
        self, SupportGraph coarse, vector[int]& handle, vector[char]& inside
    ) noexcept nogil:
        """Start a blossom on this handle.

        Its teeth are the edges that leave the handle and whose two ends have a border below 3.
        """
        cdef vector[int] members
        cdef int vertex, member
        cdef SupportArc arc
        for vertex in handle:
            if inside[vertex]:
                for member in coarse.members[vertex]:
                    members.push_back(member)
        self.comb.start(members)
        for vertex in handle:
            for arc in coarse.arcs[vertex]:
                if inside[vertex] and not inside[arc.head] and is_tooth(coarse, vertex, arc):
                    members = coarse.members[vertex]
                    for member in coarse.members[arc.head]:
                        members.push_back(member)
                    self.comb.add_tooth(members)

    cdef bint search(self, Meter meter) noexcept nogil:
        """Tighten the comb, and keep it if it is violated. False if the clock ran out."""
        cdef uint64_t digest = 0, key
        cdef int part, vertex
        cdef Cut cut
        for part in range(<int>self.comb.parts.size()):
            for vertex in self.comb.parts[part].members:
                key = 2 * vertex + (part == HANDLE)
                digest += next_random(&key)
        if self.tried.insert(digest).second and self.comb.tighten() < VIOLATED:
            for part in range(<int>self.comb.parts.size()):
                cut.push_back(
                    self.found.gather(self.shrunk, self.comb.parts[part].members, part == HANDLE)
                )
            self.found.insert(cut)
        meter.spend(self.comb.steps)
        self.comb.steps = 0
        return not meter.clock.over()


cdef inline bint is_tooth(SupportGraph graph, int tail, SupportArc arc) noexcept nogil:
    return graph.borders[tail] + graph.borders[arc.head] - 2 * arc.value < 3 - 1e-6


cdef void separate_teeth(
    SupportGraph graph, vector[int]& handle, vector[char]& inside
) noexcept nogil:
    """Move across the border each vertex at which two teeth would meet. `handle` only grows."""
    cdef int index = 0, vertex
    cdef SupportArc arc
    while index < <int>handle.size():
        vertex = handle[index]
        index += 1
        if count_teeth(graph, vertex, inside) > 1:
            inside[vertex] = False
            continue
        for arc in graph.arcs[vertex]:
            if inside[arc.head] or not is_tooth(graph, vertex, arc):
                continue
            if count_teeth(graph, arc.head, inside) > 1 and not contains(handle, arc.head):
                inside[arc.head] = True
                handle.push_back(arc.head)


cdef inline int count_teeth(SupportGraph graph, int vertex, vector[char]& inside) noexcept nogil:
    cdef int count = 0
    cdef SupportArc arc
    for arc in graph.arcs[vertex]:
        count += inside[arc.head] != inside[vertex] and is_tooth(graph, vertex, arc)
    return count


cdef inline bint contains(vector[int]& items, int wanted) noexcept nogil:
    cdef int item
    for item in items:
        if item == wanted:
            return True
    return False
