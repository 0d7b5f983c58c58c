"""The Viterbi algorithm that finds the path along streets which a recorded track most likely took.

It is a hidden Markov model, as in Newson and Krumm, "Hidden Markov map matching through noise and
sparseness" (2009). At each point of the track, the state is a node of the streets, or else "on no
street". A receiver's error drifts slowly, so a path pays for the offset from its node to the point,
and more for each change in that offset. A path of the same shape as the track thus beats a nearer
one that has to step sideways, into a side street or over to a parallel one.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

# An offset of so many metres costs 1, and so does a change in it from one point to the next.
cdef double OFFSET = 13, DRIFT = 4
# The same for the metres by which the way between two nodes is longer than a straight line.
cdef double DETOUR = 5
# What a point on no street costs: about as much as an offset of 20 m. With more, wider streets are
# matched from their pavements, and so are streets from a park's paths beside them.
cdef double ELSEWHERE = 3.4
# What it costs to leave the streets, or to come back. With less, a near miss counts as a visit.
cdef double SWITCH = 15
# A path is dropped once it costs so much more than the best. It trades time for second thoughts.
cdef double BEAM = 22
cdef int MOST_ARCS = 6  # between the nodes of two points


cdef struct State:
    int node  # -1 for "on no street"
    int before  # The state at the point before, or -1.
    double cost


cdef struct Visit:
    int node
    int arc  # The one that leads here, or -1.
    int before  # The visit at that arc's tail.
    int count  # of the arcs so far
    double metres


@cython.final
cdef class Viterbi:
    """The arcs of node v are from `starts[v]` up to `starts[v + 1]`. Positions are in metres."""

    cdef const int[::1] starts, targets
    cdef const double[::1] lengths
    cdef const double[:, ::1] positions
    cdef vector[State] states
    cdef vector[int] state_at  # The last state that each node has had.
    cdef vector[Visit] visits
    cdef vector[uint8_t] is_visited

    def __init__(self, positions, starts, targets, lengths):
        self.positions, self.starts, self.targets = positions, starts, targets
        self.lengths = lengths
        self.state_at.assign(len(positions), -1)
        self.is_visited.assign(len(positions), False)

    def follow(self, const double[:, ::1] points, const int[::1] nearest, uint8_t[::1] is_taken):
        """Mark the arcs of the likeliest path. `nearest` is a node for each point, or -1."""
        cdef int point, first = 0, stop, state, best = 0
        with nogil:
            self.states.assign(1, State(-1, -1, -SWITCH))
            for point in range(points.shape[0]):
                stop = self.states.size()
                best = self._advance(points, point, nearest[point], first, best)
                first = stop
            while (state := self.states[best].before) >= 0:
                self._mark(self.states[state].node, self.states[best].node, is_taken)
                best = state

    cdef int _advance(
        self, const double[:, ::1] points, int point, int nearest, int first, int best
    ) noexcept nogil:
        """Add the states of this point to those from `first` on, and give the best of them."""
        cdef int stop = self.states.size(), index, axis
        cdef double least = self.states[best].cost, cost, drift, chord, along
        cdef State state
        cdef Visit visit
        # A point's first state is the one on no street.
        if least + SWITCH < self.states[first].cost:
            self.states.push_back(State(-1, best, least + SWITCH + ELSEWHERE))
        else:
            self.states.push_back(State(-1, first, self.states[first].cost + ELSEWHERE))
        cost = self.states[first].cost + SWITCH
        if nearest >= 0 and cost < least + BEAM:
            self._explore(nearest)
            for visit in self.visits:
                self._offer(&points[point, 0], visit.node, first, cost, stop)
        for index in range(first + 1, stop):
            state = self.states[index]
            if state.cost > least + BEAM:
                continue
            self._explore(state.node)
            for visit in self.visits:
                drift = chord = 0
                for axis in range(3):
                    along = self.positions[visit.node, axis] - self.positions[state.node, axis]
                    chord += along * along
                    along -= points[point, axis] - points[point - 1, axis]
                    drift += along * along
                cost = drift / (DRIFT * DRIFT) + (visit.metres - sqrt(chord)) / DETOUR
                cost += state.cost
                if cost < least + BEAM:
                    self._offer(&points[point, 0], visit.node, index, cost, stop)
        least = INFINITY
        for index in range(stop, <int>self.states.size()):
            if self.states[index].cost < least:
                least, best = self.states[index].cost, index
        return best

    cdef void _offer(
        self, const double *point, int node, int before, double cost, int first
    ) noexcept nogil:
        """Keep the cheapest way to be at this node, among the states from `first` on."""
        cdef int axis, index = self.state_at[node]
        cdef double away
        for axis in range(3):
            away = (point[axis] - self.positions[node, axis]) / OFFSET
            cost += away * away
        if not (first <= index < <int>self.states.size() and self.states[index].node == node):
            self.state_at[node] = self.states.size()
            self.states.push_back(State(node, before, cost))
        elif cost < self.states[index].cost:
            self.states[index] = State(node, before, cost)

    cdef void _explore(self, int node) noexcept nogil:
        """Visit the nodes around this one, breadth first."""
        cdef int index = 0, arc
        cdef Visit visit
        self.visits.assign(1, Visit(node, -1, -1, 0, 0))
        self.is_visited[node] = True
        while index < <int>self.visits.size() and self.visits[index].count < MOST_ARCS:
            visit = self.visits[index]
            for arc in range(self.starts[visit.node], self.starts[visit.node + 1]):
                node = self.targets[arc]
                if not self.is_visited[node]:
                    self.is_visited[node] = True
                    self.visits.push_back(
                        Visit(node, arc, index, visit.count + 1, visit.metres + self.lengths[arc])
                    )
            index += 1
        for visit in self.visits:
            self.is_visited[visit.node] = False

    cdef void _mark(self, int tail, int head, uint8_t[::1] is_taken) noexcept nogil:
        cdef int index = 0
        if tail < 0 or head < 0:
            return
        self._explore(tail)
        while self.visits[index].node != head:
            index += 1
        while index > 0:
            is_taken[self.visits[index].arc] = True
            index = self.visits[index].before
