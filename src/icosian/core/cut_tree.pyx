"""The light cuts of a graph, from Gomory and Hu's tree, built in Gusfield's way (1990).

For any two vertices that a cut lighter than the limit separates, the tree has their lightest cut.
It also has the lightest cut with an odd number of given vertices on each side (Padberg and Rao,
1982). Flows stop at the limit, since no heavier cut matters. No light cut then parts the two ends,
so they count as one from then on, which keeps later flows short.
"""

import numpy as np

cimport cython
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at
from icosian.core.meter cimport Meter

cdef double NOTHING = 1e-9
cdef size_t MOST_MEMBERS = 2_000_000  # of all the cuts together


@cython.final
cdef class CutTree:
    cdef const int[::1] tails
    cdef const int[::1] heads
    cdef const double[::1] weights
    cdef Incidence at
    cdef int size, last_reached
    cdef long long last_mark, steps
    cdef vector[double] flows     # from each edge's tail to its head
    cdef vector[int] used         # the edges with a flow
    cdef vector[long long] marks  # last_mark for those in `reached`
    cdef vector[int] reached
    cdef vector[int] came_by
    cdef vector[int] parents
    cdef vector[int] leaders      # the vertex that each one counts as
    cdef vector[double] cuts      # the weight of the cut between each vertex and its parent

    def __init__(
        self, int size, const int[::1] tails, const int[::1] heads, const double[::1] weights
    ):
        self.size, self.tails, self.heads, self.weights = size, tails, heads, weights
        group_ends(&self.at, size, tails, heads)
        self.flows.resize(tails.shape[0])
        self.marks.resize(size)
        self.came_by.resize(size)
        self.parents.assign(size, -1)
        self.leaders = range(size)
        self.cuts.resize(size)

    def light_sides(self, double limit, Meter meter not None):
        """Each component, and the smaller side of each light cut inside one, as rows of a CSR."""
        cdef vector[int] members, bounds = [0], component
        cdef int root
        with nogil:
            for root in range(self.size):
                if self.parents[root] >= 0:
                    continue
                self.search(root, -1)
                component = self.reached
                members.insert(members.end(), component.begin(), component.end())
                bounds.push_back(members.size())
                if not self.build(component, limit, meter):
                    break
                self.list_sides(component, limit, members, bounds)
        return np.array(members, dtype=np.int32), np.array(bounds, dtype=np.int32)

    cdef bint build(self, vector[int]& component, double limit, Meter meter) noexcept nogil:
        """Make the tree of one component. False if the clock ran out."""
        cdef int root = component[0], vertex, sink, other
        for vertex in component:
            self.parents[vertex] = root
        for vertex in component:
            if vertex == root:
                continue
            sink = self.parents[vertex]
            self.cuts[vertex] = self.max_flow(vertex, sink, limit)
            meter.spend(self.steps)
            self.steps = 0
            if meter.clock.over():
                return False
            if self.cuts[vertex] >= limit:
                self.leaders[vertex] = sink
                continue
            for other in self.reached:
                if other != vertex and other != root and self.parents[other] == sink:
                    self.parents[other] = vertex
            if sink != root and self.marks[self.parents[sink]] == self.last_mark:
                self.parents[vertex], self.parents[sink] = self.parents[sink], vertex
                self.cuts[vertex], self.cuts[sink] = self.cuts[sink], self.cuts[vertex]
        return True

    cdef void list_sides(
        self, vector[int]& component, double limit, vector[int]& members, vector[int]& bounds
    ) noexcept nogil:
        cdef int size = component.size(), vertex, index, start, count
        cdef vector[vector[int]] children = vector[vector[int]](size)
        cdef vector[int] order, pending = vector[int](1, component[0]), below = vector[int](size, 1)
        for index in range(size):
            self.came_by[component[index]] = index  # Here it is the place in `component`.
        for index in range(1, size):
            children[self.came_by[self.parents[component[index]]]].push_back(component[index])
        while not pending.empty():  # In preorder, each subtree is one run.
            order.push_back(pending.back())
            pending.pop_back()
            for vertex in children[self.came_by[order.back()]]:
                pending.push_back(vertex)
        for start in range(size - 1, 0, -1):
            vertex = order[start]
            count = below[self.came_by[vertex]]
            below[self.came_by[self.parents[vertex]]] += count
            if self.cuts[vertex] < limit and members.size() < MOST_MEMBERS:
                if 2 * count <= size:
                    members.insert(members.end(), &order[start], order.data() + start + count)
                else:
                    members.insert(members.end(), order.data(), &order[start])
                    members.insert(members.end(), order.data() + start + count, order.data() + size)
                bounds.push_back(members.size())

    cdef double max_flow(self, int source, int sink, double limit) noexcept nogil:
        """The flow, if it is under the limit; `reached` is then the source's side of the cut."""
        cdef double total = 0, amount
        cdef int vertex, end
        while total < limit and self.search(source, sink):
            amount, vertex = limit, self.last_reached
            while vertex != source:
                amount = min(amount, self.room(self.came_by[vertex]))
                vertex = vertex_at(self.came_by[vertex], self.tails, self.heads)
            vertex = self.last_reached
            while vertex != source:
                end = self.came_by[vertex]
                self.flows[end >> 1] += -amount if end & 1 else amount
                self.used.push_back(end >> 1)
                vertex = vertex_at(end, self.tails, self.heads)
            total += amount
        for end in self.used:
            self.flows[end] = 0
        self.used.clear()
        return total

    cdef inline double room(self, int end) noexcept nogil:
        return self.weights[end >> 1] + (self.flows[end >> 1] if end & 1 else -self.flows[end >> 1])

    cdef bint search(self, int source, int sink) noexcept nogil:
        """Breadth first, along edges with room. True once the sink is reached."""
        cdef size_t done = 0
        cdef int slot, end, here, vertex
        self.last_mark += 1
        self.marks[source] = self.last_mark
        self.reached.assign(1, source)
        while done < self.reached.size():
            here = self.reached[done]
            for slot in range(self.at.first[here], self.at.first[here + 1]):
                end = self.at.ends[slot]
                vertex = vertex_at(end ^ 1, self.tails, self.heads)
                self.steps += 1
                if self.marks[vertex] != self.last_mark and self.room(end) > NOTHING:
                    self.marks[vertex], self.came_by[vertex] = self.last_mark, end
                    if self.leaders[vertex] == sink:
                        self.last_reached = vertex
                        return True
                    self.reached.push_back(vertex)
            done += 1
        return False
