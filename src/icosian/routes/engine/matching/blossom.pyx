"""The cheapest set of paths that pairs up given terminals (Edmonds and Johnson, 1973).

This is the primal side of the blossom method; `regions` is the dual. Each terminal without a mate
is the root of an alternating tree, whose outer regions grow and whose inner ones shrink, and all
trees move at once. So at any moment the matching is the cheapest of its size, which is what makes
it right to stop early when a route's ends are free. Regions are known here by their tops.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t
from libcpp.algorithm cimport reverse as reverse_order
from libcpp.algorithm cimport rotate
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.queue cimport take
from icosian.routes.engine.matching.regions cimport (
    GROWING,
    NONE,
    SHRINKING,
    STILL,
    Arc,
    Link,
    Path,
    Region,
    Regions,
    reverse,
)

cdef enum:
    STEPS_BETWEEN_LOOKS = 200_000  # at the clock


cdef struct Node:
    int tree  # the terminal at its root, or NONE
    int mark
    Link to_mate
    Link to_parent  # of an inner node; an outer one's parent is its mate


cdef struct Exit:  # a region, and the terminal in it that is paired outside
    int region
    int terminal


@cython.final
cdef class Matcher:
    """Lengths must be 0 or more, and add up to less than 2**60."""

    cdef Regions ground
    cdef const int[::1] terminals
    cdef int edge_count, unmatched, last_mark
    cdef vector[Node] nodes
    cdef vector[vector[int]] members  # of each tree, and some that have left it
    cdef vector[Link] cycle

    def __init__(self, int size, tails, heads, lengths, const int[::1] terminals):
        cdef Link nowhere = Link(NONE, NONE, NONE)
        cdef int index
        self.ground = Regions(size, tails, heads, lengths)
        self.terminals, self.edge_count = terminals, len(tails)
        self.unmatched = terminals.shape[0]
        with nogil:
            self.nodes.assign(size, Node(NONE, 0, nowhere, nowhere))
            self.members.resize(size)
            for index in range(terminals.shape[0]):
                self.ground.plant(terminals[index])
                self.place(terminals[index], terminals[index], GROWING)
            self.ground.refresh()

    def run(self, int spare, Meter meter not None):
        """Match until `spare` terminals or fewer are left. False if the meter ran out first."""
        cdef int event
        with nogil:
            while self.unmatched > spare:
                event = take(&self.ground.queue)
                if event < 0:
                    break
                if event < self.ground.open_ground:
                    self.look_round(event)
                else:
                    self.retreat(event - self.ground.open_ground)
                self.ground.refresh()
                if self.ground.steps > STEPS_BETWEEN_LOOKS:
                    if meter.spend(self.ground.steps):
                        break
                    self.ground.steps = 0
            else:
                meter.spend(self.ground.steps)
        return self.unmatched <= spare

    def depths(self):
        """The duals: each vertex's depth, in halves of the unit of length."""
        cdef int64_t[::1] depths = np.empty(self.ground.open_ground, dtype=np.int64)
        cdef int vertex
        for vertex in range(depths.shape[0]):
            depths[vertex] = self.ground.vertices[vertex].base + self.ground.reading(
                self.ground.vertices[vertex].top
            )
        return np.asarray(depths)

    def edges(self):
        """Whether each edge lies on an odd number of the paths between mates."""
        cdef uint8_t[::1] chosen = np.zeros(self.edge_count, dtype=np.uint8)
        cdef vector[uint8_t] odd = vector[uint8_t](self.ground.paths.size())
        cdef int index
        cdef Path path
        with nogil:
            self.mark_matched_paths(odd)
            for index in range(<int>odd.size() - 1, -1, -1):
                if odd[index]:
                    path = self.ground.paths[index]
                    if path.edge != NONE:
                        chosen[path.edge] ^= 1
                    if path.left != NONE:
                        odd[path.left] ^= 1
                    if path.right != NONE:
                        odd[path.right] ^= 1
        return np.asarray(chosen).view(np.bool_)

    cdef inline int top(self, int vertex) noexcept nogil:
        return self.ground.vertices[vertex].top

    cdef inline int rate(self, int top) noexcept nogil:
        return self.ground.tops[top].rate

    cdef void place(self, int top, int tree, int rate) noexcept nogil:
        self.nodes[top].tree = tree
        self.ground.set_rate(top, rate)
        if tree != NONE:
            self.members[tree].push_back(top)

    cdef void pair(self, Link link) noexcept nogil:
        self.nodes[self.top(link.near)].to_mate = link
        self.nodes[self.top(link.far)].to_mate = reverse(link)

    cdef void look_round(self, int vertex) noexcept nogil:
        """Act on each edge at this vertex that is tight and closing, and wait for the next."""
        cdef int64_t time, soonest = INT64_MAX
        cdef int slot, first = self.ground.vertices[vertex].first_arc
        cdef int end = self.ground.vertices[vertex + 1].first_arc
        cdef Arc* arc
        if self.ground.vertices[vertex].due != self.ground.queue.now:
            return
        self.ground.vertices[vertex].due = INT64_MAX
        self.ground.steps += end - first
        for slot in range(first, end):
            arc = &self.ground.arcs[slot]
            time = self.ground.tight_at(vertex, arc)
            if time != self.ground.queue.now:
                soonest = min(soonest, time)
            elif self.rate(self.top(vertex)) == GROWING:
                self.reach(vertex, arc.head, arc.edge)
            else:
                self.reach(arc.head, vertex, arc.edge)
        self.ground.look_at(vertex, soonest)

    cdef void reach(self, int vertex, int neighbour, int edge) noexcept nogil:
        """The growing region of `vertex` has reached `neighbour`."""
        cdef int own = self.top(vertex), other = self.top(neighbour)
        if other == self.ground.open_ground:
            self.ground.take_in(neighbour, vertex, edge)
            return
        cdef Link link = Link(
            self.ground.vertices[vertex].source,
            self.ground.vertices[neighbour].source,
            self.ground.add_path(
                edge, self.ground.vertices[vertex].path, self.ground.vertices[neighbour].path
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

    cdef void retreat(self, int top) noexcept nogil:
        if self.rate(top) != SHRINKING or self.ground.retreat_at(top) != self.ground.queue.now:
            return
        cdef Region* region = &self.ground.regions[self.ground.tops[top].region]
        cdef Link up = self.nodes[top].to_parent, down = self.nodes[top].to_mate
        if region.shell != NONE:
            self.ground.release(top)
        elif region.child != NONE:
            self.expand(top)
        else:  # A terminal of no width: its parent and its mate touch through it.
            path = self.ground.add_path(NONE, up.path, down.path)
            self.form_blossom(Link(up.far, down.far, path))

    cdef void augment(self, Link link) noexcept nogil:
        """Give the outer node at the link's near end that mate, and take its tree apart."""
        cdef int top = self.top(link.near), tree = self.nodes[top].tree
        cdef Link up = self.nodes[top].to_mate
        self.nodes[top].to_mate = link
        while up.far != NONE:
            link = self.nodes[self.top(up.far)].to_parent
            up = self.nodes[self.top(link.far)].to_mate
            self.pair(link)
        for top in self.members[tree]:
            if self.nodes[top].tree == tree:
                self.place(top, NONE, STILL)
        self.members[tree].clear()
        self.members[tree].shrink_to_fit()
        self.unmatched -= 1

    cdef inline Link upward(self, int top) noexcept nogil:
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

    cdef void form_blossom(self, Link link) noexcept nogil:
        """Close the odd cycle that this link makes between two outer nodes of one tree."""
        cdef int base = self.common_ancestor(self.top(link.near), self.top(link.far))
        cdef Node kept = self.nodes[base]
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
        self.nodes[self.ground.nest(self.cycle)] = kept

    cdef void expand(self, int top) noexcept nogil:
        """Replace an inner blossom by the even path round its cycle, and pair off the rest."""
        cdef Node outside = self.nodes[top]
        self.ground.dissolve(top, self.cycle)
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
                self.place(top, NONE, STILL)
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
        cdef vector[Exit] exits
        cdef Exit way_out
        cdef Link link
        cdef int index, top, region, one, other
        for index in range(self.terminals.shape[0]):
            top = self.terminals[index]
            if self.top(top) == top:
                link = self.nodes[top].to_mate
                if link.far == NONE:
                    link.near = self.nodes[top].tree
                else:
                    odd[link.path] = 1
                exits.push_back(Exit(self.ground.tops[top].region, link.near))
        while not exits.empty():
            way_out = exits.back()
            exits.pop_back()
            region = way_out.terminal
            while region != way_out.region:
                one = self.ground.regions[region].sibling
                while one != region:
                    link = self.ground.regions[one].to_sibling
                    other = self.ground.regions[one].sibling
                    odd[link.path] = 1
                    exits.push_back(Exit(one, link.near))
                    exits.push_back(Exit(other, link.far))
                    one = self.ground.regions[other].sibling
                region = self.ground.regions[region].parent
