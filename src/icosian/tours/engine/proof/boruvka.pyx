"""The cheapest 1-tree of the complete graph, so that its weight bounds every tour.

A 1-tree is a spanning tree on sites 1 to n - 1, and two edges at site 0. Every tour is one. With a
penalty on each site, an edge weighs its cost plus the penalties of its ends; each tour then weighs
its length plus twice all penalties (Held and Karp, 1970). So, whatever the penalties,

    shortest tour >= weight of the cheapest 1-tree - 2 * sum of the penalties.

Every tour also has the space's pins, so the tree starts with them. The rest comes from Boruvka's
method: each component takes its lightest edge out, until one is left. The k-d tree finds those
edges, skipping a box only if it lies inside the component or provably holds nothing lighter. That
is about O(n log n). A matrix has no boxes to skip, so it gets Prim's method, which looks at each
edge only once. All arithmetic is on integers.
"""

import numpy as np

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.partition cimport find_root, unite
from icosian.tours.engine.space.kdtree cimport KdBox, SiteSpace
from icosian.tours.engine.space.metric cimport UNREACHABLE, cost, is_pinned, is_table, least_cost

cdef enum:
    MIXED = -1  # in place of the component of a box that holds several


def complete_one_tree(SiteSpace space not None, const int64_t[::1] penalties, Meter meter not None):
    """The bound, and the 1-tree's edges as rows of two sites. None if the clock ran out."""
    cdef Boruvka tree = Boruvka(space, penalties)
    cdef bint finished
    with nogil:
        finished = tree.span(meter)
    return (tree.bound, np.asarray(tree.edges)) if finished else None


cdef struct WeightedEdge:
    int64_t weight
    int tail
    int head


cdef class Boruvka:
    cdef SiteSpace space
    cdef const int64_t[::1] penalties
    cdef const int[:, ::1] pins
    cdef int[:, ::1] edges
    cdef int edge_count
    cdef int64_t bound
    cdef int64_t steps
    cdef vector[int] component          # of each site
    cdef vector[int] box_component      # of each box, or MIXED
    cdef vector[int64_t] box_penalty    # the least in each box
    cdef vector[WeightedEdge] lightest  # for each component, the lightest edge out so far
    # For each site, its lightest edge out or, with head -1, a lower bound on that.
    cdef vector[WeightedEdge] known

    def __init__(self, SiteSpace space, penalties):
        self.space, self.penalties, self.pins = space, penalties, space.pins
        self.edges = np.empty((space.size, 2), dtype=np.int32)

    cdef bint span(self, Meter meter) noexcept nogil:
        cdef int size = self.space.size, site
        cdef WeightedEdge edge
        for site in range(size):
            self.component.push_back(site)
            self.known.push_back(WeightedEdge(-UNREACHABLE, site, -1))
            self.bound -= 2 * self.penalties[site]
        self.attach_site_zero()
        if is_table(&self.space.metric):
            return self.grow(meter)
        self.take_pins()
        while self.edge_count < size:
            self.label_boxes()
            self.lightest.assign(size, WeightedEdge(UNREACHABLE, -1, -1))
            for site in range(1, size):
                self.reuse_lightest(site)
            for site in range(1, size):
                if self.known[site].weight < self.lightest[self.component[site]].weight:
                    self.find_lightest(site)
                    if meter.clock.over():
                        return False
            # Lightest edges can close a cycle only if they all tie, and then any one may go.
            for edge in self.lightest:
                if edge.head >= 0 and unite(self.component.data(), edge.tail, edge.head):
                    self.add(edge)
        meter.spend(self.steps)
        return True

    cdef bint grow(self, Meter meter) noexcept nogil:
        """Prim's method, from site 1. A pin comes before any other edge."""
        cdef vector[WeightedEdge] outside  # for each such site, its lightest edge into the tree
        cdef WeightedEdge* edge
        cdef int newest = 1, site, index, nearest
        cdef int64_t weight, least
        for site in range(2, self.space.size):
            outside.push_back(WeightedEdge(UNREACHABLE, site, -1))
        while not outside.empty():
            nearest, least = 0, UNREACHABLE
            for index in range(<int>outside.size()):
                edge = &outside[index]
                weight = self.weight(newest, edge.tail)
                if is_pinned(&self.space.metric, newest, edge.tail):
                    weight = -UNREACHABLE
                if weight < edge.weight:
                    edge.weight, edge.head = weight, newest
                if edge.weight < least:
                    nearest, least = index, edge.weight
            newest, site = outside[nearest].tail, outside[nearest].head
            self.add(WeightedEdge(self.weight(newest, site), newest, site))
            self.steps += outside.size()
            outside.erase(outside.begin() + nearest)  # The rest stay in the matrix's order.
            if meter.clock.over():
                return False
        meter.spend(self.steps)
        return True

    cdef void attach_site_zero(self) noexcept nogil:
        cdef WeightedEdge first = WeightedEdge(UNREACHABLE, 0, -1), second = first, edge
        cdef int site
        for site in range(1, self.space.size):
            edge = WeightedEdge(self.weight(0, site), 0, site)
            if is_pinned(&self.space.metric, 0, site):
                edge.weight = -UNREACHABLE
            if edge.weight < first.weight:
                first, second = edge, first
            elif edge.weight < second.weight:
                second = edge
        self.add(WeightedEdge(self.weight(0, first.head), 0, first.head))
        self.add(WeightedEdge(self.weight(0, second.head), 0, second.head))

    cdef void take_pins(self) noexcept nogil:
        cdef int row, a, b
        for row in range(self.pins.shape[0]):
            a, b = self.pins[row, 0], self.pins[row, 1]
            if a != 0 and b != 0 and unite(self.component.data(), a, b):
                self.add(WeightedEdge(self.weight(a, b), a, b))

    cdef inline int64_t weight(self, int a, int b) noexcept nogil:
        return cost(&self.space.metric, a, b) + self.penalties[a] + self.penalties[b]

    cdef void add(self, WeightedEdge edge) noexcept nogil:
        self.edges[self.edge_count, 0], self.edges[self.edge_count, 1] = edge.tail, edge.head
        self.edge_count += 1
        self.bound += edge.weight

    cdef void label_boxes(self) noexcept nogil:
        cdef int index, site, half, component
        cdef int64_t penalty
        cdef const KdBox* box
        for site in range(self.space.size):
            self.component[site] = find_root(self.component.data(), site)
        self.box_component.resize(self.space.boxes.size())
        self.box_penalty.resize(self.space.boxes.size())
        for index in range(<int>self.space.boxes.size() - 1, -1, -1):
            box = &self.space.boxes[index]
            half = box.children
            if half:
                component = self.box_component[half]
                if self.box_component[half + 1] != component:
                    component = MIXED
                penalty = min(self.box_penalty[half], self.box_penalty[half + 1])
            else:
                component, penalty = self.component[box.begin], self.penalties[box.begin]
                for site in range(box.begin, box.end):
                    if self.component[site] != component:
                        component = MIXED
                    penalty = min(penalty, self.penalties[site])
            self.box_component[index], self.box_penalty[index] = component, penalty

    cdef void reuse_lightest(self, int site) noexcept nogil:
        """Reuse the site's lightest edge from an earlier round, if it still leaves the component.

        Components only grow, so no lighter edge out can have appeared.
        """
        cdef WeightedEdge edge = self.known[site]
        cdef int component = self.component[site]
        if edge.head >= 0 and self.component[edge.head] != component:
            if edge.weight < self.lightest[component].weight:
                self.lightest[component] = edge

    cdef void find_lightest(self, int site) noexcept nogil:
        """Find the site's lightest edge out, if it is lighter than the rest of its component's."""
        cdef WeightedEdge* lightest = &self.lightest[self.component[site]]
        self.known[site] = WeightedEdge(lightest.weight, site, -1)
        self.visit(0, -UNREACHABLE, &self.known[site])
        if self.known[site].head >= 0:
            lightest[0] = self.known[site]

    cdef void visit(self, int index, int64_t least, WeightedEdge* best) noexcept nogil:
        cdef const KdBox* box = &self.space.boxes[index]
        cdef int site = best.tail, near = box.children, far = box.children + 1, other
        cdef int64_t weight, to_near, to_far
        if least >= best.weight:
            return
        if not box.children:
            self.steps += box.end - box.begin
            for other in range(max(box.begin, 1), box.end):
                if self.component[other] != self.component[site]:
                    weight = self.weight(site, other)
                    if weight < best.weight:
                        best.weight, best.head = weight, other
            return
        self.steps += 2
        to_near, to_far = self.least_weight(site, near), self.least_weight(site, far)
        if to_far < to_near:
            near, far, to_near, to_far = far, near, to_far, to_near
        self.visit(near, to_near, best)
        self.visit(far, to_far, best)

    cdef inline int64_t least_weight(self, int site, int index) noexcept nogil:
        """A lower bound on the weight of an edge from the site to another component in this box."""
        cdef const KdBox* box = &self.space.boxes[index]
        if self.box_component[index] == self.component[site]:
            return UNREACHABLE
        return (
            least_cost(&self.space.metric, site, &box.low[0], &box.high[0])
            + self.penalties[site] + self.box_penalty[index]
        )
