"""The cheapest set of paths that pairs up given terminals (Edmonds and Johnson, 1973).

This is the primal side of the blossom method; `flooder` is the dual. Each terminal without a mate
is the root of an alternating tree, whose outer regions grow and whose inner ones shrink, and all
trees move at once. So at any moment the matching is the cheapest of its size, which is what makes
it right to stop early when a route's ends are free. A region is identified by its top.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.algorithm cimport reverse as reverse_order
from libcpp.algorithm cimport rotate
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.queue cimport take
from icosian.routes.engine.matching.flooder cimport (
    FROZEN,
    GROWING,
    NONE,
    SHRINKING,
    FillRegion,
    Flooder,
    FlooderArc,
    PathPiece,
    TightPath,
    reverse,
)

cdef enum:
    STEPS_BETWEEN_CHECKS = 200_000  # of the meter


cdef struct AlternatingNode:
    int tree  # the terminal at its root, or NONE
    int mark
    TightPath to_mate
    TightPath to_parent  # of an inner node; an outer one's parent is its mate


cdef struct BlossomExit:  # a region, and the terminal in it that is paired outside
    int region
    int terminal


@cython.final
cdef class Matcher:
    """Lengths must be 0 or more, and add up to less than 2**60."""

    cdef Flooder flooder
    cdef const int[::1] terminals
    cdef int edge_count, unmatched, last_mark
    cdef vector[AlternatingNode] nodes
    cdef vector[vector[int]] members  # The nodes of each tree. Some may have left it since.
    cdef vector[TightPath] cycle

    def __init__(self, int size, tails, heads, lengths, const int[::1] terminals):
        cdef TightPath nowhere = TightPath(NONE, NONE, NONE)
        cdef int index
        self.flooder = Flooder(size, tails, heads, lengths)
        self.terminals, self.edge_count = terminals, len(tails)
        self.unmatched = terminals.shape[0]
        with nogil:
            self.nodes.assign(size, AlternatingNode(NONE, 0, nowhere, nowhere))
            self.members.resize(size)
            for index in range(terminals.shape[0]):
                self.flooder.add_terminal(terminals[index])
                self.place(terminals[index], terminals[index], GROWING)
            self.flooder.reschedule()

    def run(self, int free_ends, Meter meter not None):
        """Match until at most `free_ends` terminals are left. False if the meter ran out first."""
        cdef int event
        with nogil:
            while self.unmatched > free_ends:
                event = take(&self.flooder.queue)
                if event < 0:
                    break
                if event < self.flooder.no_region:
                    self.grow_at(event)
                else:
                    self.shrink(event - self.flooder.no_region)
                self.flooder.reschedule()
                if self.flooder.steps > STEPS_BETWEEN_CHECKS:
                    if meter.spend(self.flooder.steps):
                        break
                    self.flooder.steps = 0
            else:
                meter.spend(self.flooder.steps)
        return self.unmatched <= free_ends

    def depths(self):
        """The duals: each vertex's depth, in halves of the unit of length."""
        cdef int64_t[::1] depths = np.empty(self.flooder.no_region, dtype=np.int64)
        cdef int vertex
        for vertex in range(depths.shape[0]):
            depths[vertex] = self.flooder.vertices[vertex].base + self.flooder.level(
                self.flooder.vertices[vertex].top
            )
        return np.asarray(depths)

    def edges(self):
        """Whether each edge lies on an odd number of the paths between mates."""
        cdef uint8_t[::1] chosen = np.zeros(self.edge_count, dtype=np.uint8)
        cdef vector[uint8_t] odd = vector[uint8_t](self.flooder.paths.size())
        cdef int index
        cdef PathPiece path
        with nogil:
            self.mark_matched_paths(odd)
            for index in range(<int>odd.size() - 1, -1, -1):
                if odd[index]:
                    path = self.flooder.paths[index]
                    if path.edge != NONE:
                        chosen[path.edge] ^= 1
                    if path.left != NONE:
                        odd[path.left] ^= 1
                    if path.right != NONE:
                        odd[path.right] ^= 1
        return np.asarray(chosen).view(np.bool_)

    cdef inline int top(self, int vertex) noexcept nogil:
        return self.flooder.vertices[vertex].top

    cdef inline int rate(self, int top) noexcept nogil:
        return self.flooder.tops[top].rate

    cdef void place(self, int top, int tree, int rate) noexcept nogil:
        self.nodes[top].tree = tree
        self.flooder.set_rate(top, rate)
        if tree != NONE:
            self.members[tree].push_back(top)

    cdef void pair(self, TightPath link) noexcept nogil:
        self.nodes[self.top(link.near)].to_mate = link
        self.nodes[self.top(link.far)].to_mate = reverse(link)

    cdef void grow_at(self, int vertex) noexcept nogil:
        """Handle each edge at this vertex that has just become tight, and schedule the next."""
        cdef int64_t time, soonest = INT64_MAX
        cdef int slot, first = self.flooder.vertices[vertex].first_arc
        cdef int end = self.flooder.vertices[vertex + 1].first_arc
        cdef FlooderArc* arc
        if self.flooder.vertices[vertex].due != self.flooder.queue.now:
            return
        self.flooder.vertices[vertex].due = INT64_MAX
        self.flooder.steps += end - first
        for slot in range(first, end):
            arc = &self.flooder.arcs[slot]
            time = self.flooder.tight_at(vertex, arc)
            if time != self.flooder.queue.now:
                soonest = min(soonest, time)
            elif self.rate(self.top(vertex)) == GROWING:
                self.reach(vertex, arc.head, arc.edge)
            else:
                self.reach(arc.head, vertex, arc.edge)
        self.flooder.schedule(vertex, soonest)

    cdef void reach(self, int vertex, int neighbour, int edge) noexcept nogil:
        """The growing region of `vertex` has reached `neighbour`."""
        cdef int own = self.top(vertex), other = self.top(neighbour)
        if other == self.flooder.no_region:
            self.flooder.absorb(neighbour, vertex, edge)
            return
        cdef TightPath link = TightPath(
            self.flooder.vertices[vertex].source,
            self.flooder.vertices[neighbour].source,
            self.flooder.add_path(
                edge, self.flooder.vertices[vertex].path, self.flooder.vertices[neighbour].path
            ),
        )
        cdef int tree = self.nodes[own].tree
        if self.nodes[other].tree == NONE:
            self.nodes[other].to_parent = reverse(link)
            self.place(other, tree, SHRINKING)
            self.place(self.top(self.nodes[other].to_mate.far), tree, GROWING)
        elif self.nodes[other].tree == tree:
            self.form_blossom(link)
        else:
            self.augment(link)
            self.augment(reverse(link))

    cdef void shrink(self, int top) noexcept nogil:
        """Handle the event of a shrinking region, unless it is out of date."""
        if self.rate(top) != SHRINKING or self.flooder.shrinks_at(top) != self.flooder.queue.now:
            return
        cdef FillRegion* region = &self.flooder.regions[self.flooder.tops[top].region]
        cdef TightPath up = self.nodes[top].to_parent, down = self.nodes[top].to_mate
        if region.shell != NONE:
            self.flooder.release(top)
        elif region.child != NONE:
            self.expand(top)
        else:  # A terminal of no width: its parent and its mate touch through it.
            path = self.flooder.add_path(NONE, up.path, down.path)
            self.form_blossom(TightPath(up.far, down.far, path))

    cdef void augment(self, TightPath link) noexcept nogil:
        """Match along this link, flip the path from its near end to the root, and undo the tree."""
        cdef int top = self.top(link.near), tree = self.nodes[top].tree
        cdef TightPath up = self.nodes[top].to_mate
        self.nodes[top].to_mate = link
        while up.far != NONE:
            link = self.nodes[self.top(up.far)].to_parent
            up = self.nodes[self.top(link.far)].to_mate
            self.pair(link)
        for top in self.members[tree]:
            if self.nodes[top].tree == tree:
                self.place(top, NONE, FROZEN)
        self.members[tree].clear()
        self.members[tree].shrink_to_fit()
        self.unmatched -= 1

    cdef inline TightPath upward(self, int top) noexcept nogil:
        return self.nodes[top].to_mate if self.rate(top) == GROWING else self.nodes[top].to_parent

    cdef int common_ancestor(self, int one, int other) noexcept nogil:
        self.last_mark += 1
        while True:
            if one != NONE:
                if self.nodes[one].mark == self.last_mark:
                    return one
                self.nodes[one].mark = self.last_mark
                one = self.upward(one).far
                one = NONE if one == NONE else self.top(one)
            one, other = other, one

    cdef void form_blossom(self, TightPath link) noexcept nogil:
        """Close the odd cycle that this link makes between two outer nodes of one tree."""
        cdef int base = self.common_ancestor(self.top(link.near), self.top(link.far))
        cdef AlternatingNode kept = self.nodes[base]
        cdef int top = self.top(link.near)
        self.cycle.clear()
        while top != base:
            self.cycle.push_back(reverse(self.upward(top)))
            top = self.top(self.cycle.back().near)
        reverse_order(self.cycle.begin(), self.cycle.end())
        self.cycle.push_back(link)
        while self.top(self.cycle.back().far) != base:
            self.cycle.push_back(self.upward(self.top(self.cycle.back().far)))
        for link in self.cycle:
            self.nodes[self.top(link.near)].tree = NONE
        self.nodes[self.flooder.make_blossom(self.cycle)] = kept

    cdef void expand(self, int top) noexcept nogil:
        """Replace an inner blossom by the even path round its cycle, and pair off the rest."""
        cdef AlternatingNode outside = self.nodes[top]
        self.flooder.split_blossom(top, self.cycle)
        cdef int size = self.cycle.size(), index
        rotate(
            self.cycle.begin(),
            self.cycle.begin() + self.position(outside.to_parent.near),
            self.cycle.end(),
        )
        cdef int last = self.position(outside.to_mate.near)
        if last % 2:
            reverse_order(self.cycle.begin(), self.cycle.end())
            for index in range(size):
                self.cycle[index] = reverse(self.cycle[index])
            last = size - last
        for index in range(size):
            top = self.top(self.cycle[index].near)
            if index > last:
                self.place(top, NONE, FROZEN)
            elif index % 2:
                self.place(top, outside.tree, GROWING)
            else:
                self.place(top, outside.tree, SHRINKING)
                self.nodes[top].to_parent = (
                    reverse(self.cycle[index - 1]) if index else outside.to_parent
                )
            if index == last:
                self.nodes[top].to_mate = outside.to_mate
            elif index % 2 == (index > last):
                self.pair(self.cycle[index])

    cdef int position(self, int terminal) noexcept nogil:
        """Where in `cycle` the region that holds this terminal is."""
        cdef int index = 0
        while self.top(self.cycle[index].near) != self.top(terminal):
            index += 1
        return index

    cdef void mark_matched_paths(self, vector[uint8_t]& odd) noexcept nogil:
        """Mark the links between mates, and those that pair off the rest of each blossom."""
        cdef vector[BlossomExit] exits
        cdef BlossomExit way_out
        cdef TightPath link
        cdef int index, top, region, one, other
        for index in range(self.terminals.shape[0]):
            top = self.terminals[index]
            if self.top(top) == top:
                link = self.nodes[top].to_mate
                if link.far == NONE:
                    link.near = self.nodes[top].tree
                else:
                    odd[link.path] = 1
                exits.push_back(BlossomExit(self.flooder.tops[top].region, link.near))
        while not exits.empty():
            way_out = exits.back()
            exits.pop_back()
            region = way_out.terminal
            while region != way_out.region:
                one = self.flooder.regions[region].sibling
                while one != region:
                    link = self.flooder.regions[one].to_sibling
                    other = self.flooder.regions[one].sibling
                    odd[link.path] = 1
                    exits.push_back(BlossomExit(one, link.near))
                    exits.push_back(BlossomExit(other, link.far))
                    one = self.flooder.regions[other].sibling
                region = self.flooder.regions[region].parent
