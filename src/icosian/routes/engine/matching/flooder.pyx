"""The dual side of the blossom method: regions that grow and shrink over the graph itself.

This follows sparse blossom (Higgott and Gidney, 2023), so no distance between terminals is ever
computed. A *region* is a terminal, or a blossom of regions, with a *shell* of the vertices that it
has grown over since. A vertex's *depth* is the total width of the regions around it. An edge
between two outermost regions is *tight* when the depths of its ends add up to its length.

Each outermost region has a record called its *top*. A top's *level* rises or falls with time as the
region grows or shrinks, and depths are stored relative to that level. Two things keep deeply nested
blossoms cheap. A blossom takes over the top of its largest child, so only the vertices of the
smaller ones change when it forms or splits. And a top lists its *border*, the vertices that may
have an edge leading out, so a change of rate never looks inside.

Terminal v starts as region v with top v. The queue holds the next event at vertex v as v, and that
of the shrinking top t as no_region + t. An event that is put off stays in the queue, so each is
tested when it comes up.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at
from icosian.core.queue cimport put, restart

cdef enum:
    NOT_ON_BORDER = -2


@cython.final
cdef class Flooder:
    def __init__(
        self, int size, const int[::1] tails, const int[::1] heads, const int64_t[::1] lengths
    ):
        """Lengths are doubled, so that two growing regions always meet at a whole time."""
        cdef Incidence incidence
        cdef int vertex, slot, end
        self.no_region = size
        with nogil:
            restart(&self.queue)
            group_ends(&incidence, size, tails, heads)
            self.arcs.resize(incidence.ends.size())
            for slot in range(<int>incidence.ends.size()):
                end = incidence.ends[slot]
                self.arcs[slot] = FlooderArc(
                    2 * lengths[end >> 1], vertex_at(end ^ 1, tails, heads), end >> 1
                )
            self.vertices.assign(
                size + 1,
                FlooderVertex(0, INT64_MAX, size, 0, NONE, NONE, NONE, NOT_ON_BORDER, NONE),
            )
            for vertex in range(size + 1):
                self.vertices[vertex].first_arc = incidence.first[vertex]
            self.tops.assign(size + 1, RegionTop(0, FROZEN, NONE, NONE))
            self.regions.resize(size)

    cdef void add_terminal(self, int terminal) noexcept nogil:
        self.regions[terminal] = FillRegion(
            0, terminal, 1, NONE, NONE, NONE, NONE, TightPath(NONE, NONE, NONE)
        )
        self.tops[terminal].region = terminal
        self.vertices[terminal].top = self.vertices[terminal].source = terminal
        self.add_to_border(terminal)

    cdef int64_t level(self, int top) noexcept nogil:
        return self.tops[top].intercept + self.tops[top].rate * self.queue.now

    cdef void set_rate(self, int top, int rate) noexcept nogil:
        cdef int vertex = self.tops[top].border if rate > self.tops[top].rate else NONE
        while vertex != NONE:
            self.stale.push_back(vertex)
            vertex = self.vertices[vertex].after
        self.tops[top].intercept = self.level(top) - rate * self.queue.now
        self.tops[top].rate = rate
        if rate == SHRINKING:
            put(&self.queue, self.shrinks_at(top), self.no_region + top)

    cdef int64_t tight_at(self, int vertex, FlooderArc* arc) noexcept nogil:
        """When this edge will be tight, at the present rates: INT64_MAX for never."""
        cdef FlooderVertex* here = &self.vertices[vertex]
        cdef FlooderVertex* there = &self.vertices[arc.head]
        if here.top == there.top:
            return INT64_MAX
        cdef RegionTop* one = &self.tops[here.top]
        cdef RegionTop* other = &self.tops[there.top]
        cdef int closing = one.rate + other.rate
        if closing <= 0:
            return INT64_MAX
        return (
            arc.length - here.base - there.base - one.intercept - other.intercept
        ) >> (closing - 1)

    cdef int64_t shrinks_at(self, int top) noexcept nogil:
        """When a shrinking region gives up a vertex or, if it has no shell, runs out of width."""
        cdef FillRegion* region = &self.regions[self.tops[top].region]
        if region.shell == NONE:
            return self.tops[top].intercept - region.empty_at
        return self.tops[top].intercept + self.vertices[region.shell].base

    cdef void schedule(self, int vertex, int64_t time) noexcept nogil:
        if time < self.vertices[vertex].due:
            self.vertices[vertex].due = time
            put(&self.queue, time, vertex)

    cdef void reschedule(self) noexcept nogil:
        """Queue the next event of each stale vertex, and take inner ones off the border."""
        cdef int vertex, slot
        cdef int64_t soonest
        cdef bint is_inner
        for vertex in self.stale:
            soonest, is_inner = INT64_MAX, True
            for slot in range(self.vertices[vertex].first_arc, self.vertices[vertex + 1].first_arc):
                if self.vertices[self.arcs[slot].head].top != self.vertices[vertex].top:
                    soonest, is_inner = min(soonest, self.tight_at(vertex, &self.arcs[slot])), False
                self.steps += 1
            if is_inner:
                self.remove_from_border(vertex)
            self.schedule(vertex, soonest)
        self.stale.clear()

    cdef int add_path(self, int edge, int left, int right) noexcept nogil:
        self.paths.push_back(PathPiece(edge, left, right))
        return self.paths.size() - 1

    cdef void absorb(self, int vertex, int neighbour, int edge) noexcept nogil:
        """The region of `neighbour` grows over `vertex`."""
        cdef FlooderVertex* new = &self.vertices[vertex]
        cdef FlooderVertex* old = &self.vertices[neighbour]
        cdef FillRegion* region = &self.regions[self.tops[old.top].region]
        new.top, new.base, new.source = old.top, -self.level(old.top), old.source
        new.path = self.add_path(edge, old.path, NONE)
        new.below, region.shell = region.shell, vertex
        region.size += 1
        self.add_to_border(vertex)
        self.stale.push_back(vertex)

    cdef void release(self, int top) noexcept nogil:
        """A shrinking region gives up the last vertex that it took in."""
        cdef FillRegion* region = &self.regions[self.tops[top].region]
        cdef int vertex = region.shell
        region.shell = self.vertices[vertex].below
        region.size -= 1
        self.remove_from_border(vertex)
        self.vertices[vertex].top, self.vertices[vertex].base = self.no_region, 0
        self.add_neighbours_to_border(vertex, top)
        self.stale.push_back(vertex)
        self.set_rate(top, SHRINKING)

    cdef int make_blossom(self, vector[TightPath]& cycle) noexcept nogil:
        """Make a growing blossom of the regions round this cycle of links, and return its top."""
        cdef int blossom = self.regions.size(), largest = NONE, size = 0, child, top, vertex
        cdef int64_t shift
        cdef TightPath link
        if self.unused.empty():
            self.regions.resize(blossom + 1)
        else:
            blossom = self.unused.back()
            self.unused.pop_back()
        for link in cycle:
            top = self.vertices[link.near].top
            self.set_rate(top, GROWING)
            child = self.tops[top].region
            self.regions[child].parent, self.regions[child].to_sibling = blossom, link
            self.regions[child].sibling = self.tops[self.vertices[link.far].top].region
            size += self.regions[child].size
            if largest == NONE or self.regions[child].size > self.regions[largest].size:
                largest = child

        top, child = self.regions[largest].top, self.regions[largest].sibling
        while child != largest:
            self.set_rate(self.regions[child].top, FROZEN)  # It keeps its level, for later.
            shift = self.level(self.regions[child].top) - self.level(top)
            self.collect_vertices(child)
            for vertex in self.collected:
                was_on_border = self.remove_from_border(vertex)
                self.vertices[vertex].top = top
                self.vertices[vertex].base += shift
                if was_on_border:
                    self.add_to_border(vertex)
            child = self.regions[child].sibling
        self.regions[blossom] = FillRegion(
            self.level(top), top, size, NONE, NONE, largest, NONE, TightPath(NONE, NONE, NONE)
        )
        self.tops[top].region = blossom
        return top

    cdef void split_blossom(self, int top, vector[TightPath]& cycle) noexcept nogil:
        """Split a blossom of no width, and give its cycle. The caller must then set the rates."""
        cdef int blossom = self.tops[top].region, vertex, own
        cdef int largest = self.regions[blossom].child, child = largest
        cdef int64_t shift
        cycle.clear()
        while cycle.empty() or child != largest:
            cycle.push_back(self.regions[child].to_sibling)
            self.regions[child].parent = NONE
            if child != largest:
                own = self.regions[child].top
                shift = self.level(own) - self.level(top)
                self.tops[own].intercept += self.queue.now
                self.tops[own].rate = SHRINKING
                self.collect_vertices(child)
                for vertex in self.collected:
                    self.remove_from_border(vertex)
                    self.vertices[vertex].top = own
                    self.vertices[vertex].base -= shift
                    self.add_to_border(vertex)
                for vertex in self.collected:
                    self.add_neighbours_to_border(vertex, top)
            child = self.regions[child].sibling
        self.tops[top].region = largest
        self.unused.push_back(blossom)

    cdef void collect_vertices(self, int region) noexcept nogil:
        """Fill `collected` with all the vertices in a region."""
        cdef int vertex, child
        self.collected.clear()
        self.pending.push_back(region)
        while not self.pending.empty():
            region = self.pending.back()
            self.pending.pop_back()
            vertex, child = self.regions[region].shell, self.regions[region].child
            while vertex != NONE:
                self.collected.push_back(vertex)
                vertex = self.vertices[vertex].below
            if child == NONE:
                self.collected.push_back(region)
                continue
            while True:
                self.pending.push_back(child)
                child = self.regions[child].sibling
                if child == self.regions[region].child:
                    break
        self.steps += self.collected.size()

    cdef void add_to_border(self, int vertex) noexcept nogil:
        """Put a vertex in its top's border list, unless it is there."""
        cdef FlooderVertex* entry = &self.vertices[vertex]
        if entry.before == NOT_ON_BORDER:
            entry.before, entry.after = NONE, self.tops[entry.top].border
            self.tops[entry.top].border = vertex
            if entry.after != NONE:
                self.vertices[entry.after].before = vertex

    cdef void add_neighbours_to_border(self, int vertex, int top) noexcept nogil:
        cdef int slot
        for slot in range(self.vertices[vertex].first_arc, self.vertices[vertex + 1].first_arc):
            if self.vertices[self.arcs[slot].head].top == top:
                self.add_to_border(self.arcs[slot].head)

    cdef bint remove_from_border(self, int vertex) noexcept nogil:
        """Take a vertex out of its border list, and say whether it was there."""
        cdef FlooderVertex* entry = &self.vertices[vertex]
        if entry.before == NOT_ON_BORDER:
            return False
        if entry.before == NONE:
            self.tops[entry.top].border = entry.after
        else:
            self.vertices[entry.before].after = entry.after
        if entry.after != NONE:
            self.vertices[entry.after].before = entry.before
        entry.before = NOT_ON_BORDER
        return True
