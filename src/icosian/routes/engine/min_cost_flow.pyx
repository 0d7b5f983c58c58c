"""Minimum-cost flow on 64-bit integers, by the primal-dual method (Ford and Fulkerson, 1962).

Each phase raises the potentials by the distances from all remaining supplies at once, and then
sends what it can along arcs whose reduced cost is 0. Every other phase runs backwards, from the
demands, since a demand that is nearest to no supply still has a nearest supply of its own.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at
from icosian.core.meter cimport Meter
from icosian.core.queue cimport Queue, put, restart, take

cdef enum:
    STEPS_BETWEEN_CHECKS = 200_000  # of the meter

cdef int64_t LARGEST_POTENTIAL = 1LL << 61


cdef struct ResidualArc:  # Each arc of the input gives two: itself, and its reverse, or twin.
    int64_t cost
    int residual  # the capacity that is left
    int twin_residual
    int head
    int twin


cdef struct FlowVertex:
    int64_t potential
    int64_t distance
    int excess
    int first_arc
    int next_arc  # the first that this phase has not tried
    bint on_path


@cython.final
cdef class MinCostFlow:
    """Costs must be 0 or more, and add up to less than 2**58. Supplies add up to 0."""

    cdef vector[ResidualArc] arcs
    cdef vector[FlowVertex] vertices
    cdef vector[int] slots  # Where each arc of the input, and then its twin, is in `arcs`.
    cdef vector[int] path
    cdef Queue queue
    cdef int size
    cdef int sign  # 1 in a phase that runs forwards, and -1 in one that runs backwards
    cdef int64_t steps
    cdef Meter meter

    def __init__(
        self,
        const int[::1] supplies,
        const int[::1] tails,
        const int[::1] heads,
        const int64_t[::1] costs,
        const int[::1] capacities,
    ):
        cdef Incidence incidence
        cdef int slot, end, vertex, capacity
        cdef ResidualArc* arc
        self.size = supplies.shape[0]
        with nogil:
            group_ends(&incidence, self.size, tails, heads)
            self.arcs.resize(incidence.ends.size())
            self.slots.resize(incidence.ends.size())
            for slot in range(<int>self.slots.size()):
                self.slots[incidence.ends[slot]] = slot
            for slot in range(<int>self.slots.size()):
                end, arc = incidence.ends[slot], &self.arcs[slot]
                capacity = capacities[end >> 1]
                arc.cost = -costs[end >> 1] if end & 1 else costs[end >> 1]
                arc.residual = 0 if end & 1 else capacity
                arc.twin_residual = capacity - arc.residual
                arc.head, arc.twin = vertex_at(end ^ 1, tails, heads), self.slots[end ^ 1]
            self.vertices.resize(self.size + 1)
            for vertex in range(self.size + 1):
                self.vertices[vertex].first_arc = incidence.first[vertex]
                self.vertices[vertex].excess = supplies[vertex] if vertex < self.size else 0

    def run(self, Meter meter not None):
        """Send the supplies. False if they cannot all be sent, or the meter ran out first."""
        cdef int source
        cdef int64_t total_rise = 0
        self.meter, self.sign = meter, 1
        with nogil:
            while self.raise_potentials():
                total_rise += self.queue.now
                if total_rise > LARGEST_POTENTIAL:
                    raise OverflowError("the potentials have outgrown 64 bits")
                for source in range(self.size):
                    self.send_from(source)
                    if self.is_out_of_time():
                        break
                self.sign = -self.sign
            meter.spend(self.steps)
        for source in range(self.size):
            if self.vertices[source].excess:
                return False
        return True

    def flows(self):
        cdef int[::1] flows = np.empty(self.arcs.size() // 2, dtype=np.int32)
        cdef int arc
        for arc in range(flows.shape[0]):
            flows[arc] = self.arcs[self.slots[2 * arc]].twin_residual
        return np.asarray(flows)

    def potentials(self):
        """The duals: along an arc with capacity left, they rise by no more than its cost."""
        cdef int64_t[::1] potentials = np.empty(self.size, dtype=np.int64)
        cdef int vertex
        for vertex in range(self.size):
            potentials[vertex] = self.vertices[vertex].potential
        return np.asarray(potentials)

    cdef inline int residual(self, ResidualArc* arc) noexcept nogil:
        return arc.residual if self.sign > 0 else arc.twin_residual

    cdef inline int64_t reduced_cost(self, FlowVertex* tail, ResidualArc* arc) noexcept nogil:
        return self.sign * (arc.cost + tail.potential - self.vertices[arc.head].potential)

    cdef bint is_out_of_time(self) noexcept nogil:
        if self.steps >= STEPS_BETWEEN_CHECKS:
            if self.meter.spend(self.steps):
                return True
            self.steps = 0
        return False

    cdef bint raise_potentials(self) noexcept nogil:
        """Dijkstra's method, until every sink is reached. False if none is, or time is up."""
        cdef int vertex, slot, sinks = 0, reached = 0
        cdef int64_t distance
        cdef FlowVertex* here
        cdef ResidualArc* arc
        restart(&self.queue)
        for vertex in range(self.size):
            here = &self.vertices[vertex]
            here.next_arc, here.distance = here.first_arc, INT64_MAX
            sinks += self.sign * here.excess < 0
            if self.sign * here.excess > 0:
                here.distance = 0
                put(&self.queue, 0, vertex)
        while reached < sinks:
            vertex = take(&self.queue)
            if vertex < 0:
                break
            here = &self.vertices[vertex]
            if here.distance != self.queue.now:
                continue
            reached += self.sign * here.excess < 0
            for slot in range(here.first_arc, here[1].first_arc):
                arc = &self.arcs[slot]
                if self.residual(arc):
                    distance = here.distance + self.reduced_cost(here, arc)
                    if distance < self.vertices[arc.head].distance:
                        self.vertices[arc.head].distance = distance
                        put(&self.queue, distance, arc.head)
            self.steps += here[1].first_arc - here.first_arc
            if self.is_out_of_time():
                return False
        if not reached:
            return False
        for vertex in range(self.size):
            here = &self.vertices[vertex]
            here.potential += self.sign * min(here.distance, self.queue.now)
        return True

    cdef void send_from(self, int source) noexcept nogil:
        """Send from one source along paths whose reduced cost is 0, found depth first."""
        cdef FlowVertex* here = &self.vertices[source]
        cdef ResidualArc* arc
        while self.sign * self.vertices[source].excess > 0:
            if self.sign * here.excess < 0:
                self.augment(&self.vertices[source], here)
                here = &self.vertices[source]
                if self.is_out_of_time():
                    return
                continue
            here.on_path = True
            while here.next_arc < here[1].first_arc:
                arc = &self.arcs[here.next_arc]
                self.steps += 1
                if (
                    self.residual(arc)
                    and not self.vertices[arc.head].on_path
                    and self.reduced_cost(here, arc) == 0
                ):
                    self.path.push_back(here.next_arc)
                    here = &self.vertices[arc.head]
                    break
                here.next_arc += 1
            else:
                here.on_path = False
                if self.path.empty():
                    return
                self.path.pop_back()
                here = &self.vertices[
                    source if self.path.empty() else self.arcs[self.path.back()].head
                ]
                here.next_arc += 1

    cdef void augment(self, FlowVertex* source, FlowVertex* sink) noexcept nogil:
        cdef int amount = min(abs(source.excess), abs(sink.excess)), slot
        cdef ResidualArc* arc
        for slot in self.path:
            amount = min(amount, self.residual(&self.arcs[slot]))
        amount *= self.sign
        for slot in self.path:
            arc = &self.arcs[slot]
            arc.residual -= amount
            arc.twin_residual += amount
            self.arcs[arc.twin].residual = arc.twin_residual
            self.arcs[arc.twin].twin_residual = arc.residual
            self.vertices[arc.head].on_path = False
        source.excess -= amount
        sink.excess += amount
        source.on_path = False
        self.steps += self.path.size()
        self.path.clear()
