"""Simulated annealing of trips that do the tasks of a `TripRegion`.

Most trials remove a few strings of nearby tasks and put each back where it costs least (Christiaens
and Vanden Berghe, 2020). The others swap stretches between two trips, or within one. After each,
dynamic programming chooses the modes of the trips that changed, so no trial has to guess
directions (Vidal, 2017). Trips may break their limits, at prices that follow how often they do.
"""

cimport cython
from libc.math cimport INFINITY, log
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport reverse, rotate, sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below, random_fraction

cdef enum:
    RUINS = 60  # in 100 trials
    NEAR = 12  # The other trials are about a task and one of so many neighbours.
    MEAN_REMOVED = 10
    LONGEST_STRING = 10
    BLINK = 100  # One in so many of the better places for a task is overlooked.
    JUNCTIONS_PER_TRIP = 30  # A trip counts as so many more, so that of equals the fewer win.
    PRICED_EVERY = 100  # trials
    LONGEST_SWAP = 60  # The most tasks in a stretch, unless it is the whole rest of its trip.

cdef double WITHIN_LIMITS = 0.3  # The part of the time for which each limit should be kept.
cdef double PRICE_STEP = 1.03


cdef struct Visit:
    int task, mode, start, end
    double link  # The distance from the visit before.


cdef struct Outing:
    vector[Visit] visits  # The last one is the sink's.
    double length, load
    int junctions  # How many nodes its tasks start or end at.


@cython.final
cdef class TripAnnealer:
    """It starts from `trips`, which list tasks. Any beyond `most_trips` are joined to others.

    It keeps a copy of the best trips that are within the limits or, unless `keeps_best`, the last.
    """

    cdef public double length_price, load_price  # for each unit over a limit
    cdef public double target  # For balanced trips: the length over which they pay.
    cdef public double stub, stub_price  # A trip pays for each unit that it is shorter than this.
    cdef public double junction_price  # It makes trips keep to areas of their own.
    cdef readonly int64_t trials
    cdef readonly double kept_score  # The total with the price of stubs, or the longest trip.

    cdef const double[:, ::1] table
    cdef const double[:, ::1] turned  # The same, by the node that is reached.
    cdef const int[:, ::1] neighbours
    cdef const int[::1] first_modes, starts, ends
    cdef const double[::1] lengths, demands
    cdef int source, sink
    cdef double longest, heaviest
    cdef bint is_symmetric, keeps_best, is_too_long, is_too_heavy
    cdef int times_too_long, times_too_heavy
    cdef uint64_t random
    cdef int64_t steps, stamp

    cdef vector[Outing] trips, saved
    cdef vector[int] trip_of, touched, came_from, kept_modes
    cdef vector[int64_t] touched_at, seen_at
    cdef vector[double] reached, one_walked, one_load, two_walked, two_load
    cdef vector[pair[double, int]] removed

    def __init__(self, region, trips, longest, heaviest, int most_trips, keeps_best, seed):
        cdef int task, trip
        self.table, self.turned, self.neighbours = region.table, region.turned, region.neighbours
        self.first_modes, self.starts, self.ends = region.first_modes, region.starts, region.ends
        self.lengths, self.demands = region.lengths, region.demands
        self.source, self.sink = region.source, region.sink
        self.longest, self.heaviest, self.target = min(longest, region.endless), heaviest, INFINITY
        self.is_symmetric, self.keeps_best = region.graph.is_symmetric, keeps_best
        self.random, self.kept_score = seed, INFINITY
        self.trips.resize(most_trips)
        self.saved.resize(most_trips)
        self.touched_at.assign(most_trips, -1)
        self.seen_at.assign(len(self.table), -1)
        self.came_from.resize(len(self.starts))
        self.reached.resize(len(self.starts))
        self.trip_of.resize(len(region))
        for number, tasks in enumerate(trips):
            for task in tasks:
                self.trip_of[task] = number % most_trips
                self.trips[self.trip_of[task]].visits.push_back(Visit(task, 0, 0, 0, 0))
        for trip in range(most_trips):
            self.trips[trip].visits.push_back(Visit(-1, -1, self.sink, self.sink, 0))
            self.measure(trip)

    def run(self, Meter meter, int trials, double temperature):
        """Make so many trials, or as many as the meter allows."""
        cdef int trial
        cdef int64_t steps
        with nogil:
            self.look()
            for trial in range(trials):
                self.try_once(-temperature * log(random_fraction(&self.random)))
                self.adjust_prices()
                if trial % 16 == 15 or trial == trials - 1:
                    steps, self.steps = self.steps, 0
                    if meter.spend(steps):
                        break

    def kept(self):
        """The modes of each trip in the copy. The next copy need be no better than this one."""
        trips = [[]]
        for mode in self.kept_modes:
            if mode < 0:
                trips.append([])
            else:
                trips[len(trips) - 1].append(mode)
        self.kept_score = INFINITY
        return [trip for trip in trips if trip]

    def current(self):
        """The same for the trips as they are, which may break their limits."""
        self.copy_trips()
        return self.kept()

    cdef void try_once(self, double allowed) noexcept nogil:
        cdef int task = random_below(&self.random, self.lengths.shape[0]), trip, rank, other
        cdef double change = 0
        self.trials += 1
        self.touched.clear()
        if random_below(&self.random, 100) < RUINS:
            self.ruin(task)
            self.recreate()
        else:
            rank = random_below(&self.random, min(NEAR, self.neighbours.shape[1]))
            other = self.neighbours[task, rank]
            if self.trip_of[task] != self.trip_of[other]:
                self.exchange(task, other, allowed)
            else:
                self.reorder(task, other, allowed)
        for trip in self.touched:
            self.measure(trip)
            change += self.energy(&self.trips[trip]) - self.energy(&self.saved[trip])
        for trip in self.touched:
            if change > allowed:
                self.trips[trip].visits.swap(self.saved[trip].visits)
                self.trips[trip].length = self.saved[trip].length
                self.trips[trip].load = self.saved[trip].load
                self.trips[trip].junctions = self.saved[trip].junctions
            for task in range(<int>self.trips[trip].visits.size() - 1):
                self.trip_of[self.trips[trip].visits[task].task] = trip
        if change <= allowed and not self.touched.empty():
            self.look()

    cdef void look(self) noexcept nogil:
        """Note which limits are broken, and keep a copy if none is."""
        cdef double total = 0, longest = 0, heaviest = 0
        cdef int trip
        for trip in range(<int>self.trips.size()):
            longest = max(longest, self.trips[trip].length)
            heaviest = max(heaviest, self.trips[trip].load)
            total += self.trips[trip].length + self.stub_cost(self.trips[trip].length)
        self.is_too_long, self.is_too_heavy = longest > self.longest, heaviest > self.heaviest
        if self.target < INFINITY:
            total = longest + 1e-9 * total
        if not (self.is_too_long or self.is_too_heavy):
            if total < self.kept_score or not self.keeps_best:
                self.kept_score = total
                self.copy_trips()

    cdef void copy_trips(self) noexcept nogil:
        cdef size_t trip, at
        self.kept_modes.clear()
        for trip in range(self.trips.size()):
            for at in range(self.trips[trip].visits.size()):
                self.kept_modes.push_back(self.trips[trip].visits[at].mode)

    cdef void adjust_prices(self) noexcept nogil:
        self.times_too_long += self.is_too_long
        self.times_too_heavy += self.is_too_heavy
        if self.trials % PRICED_EVERY == 0:
            if self.target >= self.longest:
                self.length_price = adjusted(self.length_price, self.times_too_long)
            self.load_price = adjusted(self.load_price, self.times_too_heavy)
            self.times_too_long = self.times_too_heavy = 0

    cdef inline double stub_cost(self, double length) noexcept nogil:
        return self.stub_price * (self.stub - length) if 0 < length < self.stub else 0

    cdef inline double price(self, double length, double load) noexcept nogil:
        cdef double cost = length + self.stub_cost(length), most = min(self.longest, self.target)
        if length > most:
            cost += self.length_price * (length - most)
        if load > self.heaviest:
            cost += self.load_price * (load - self.heaviest)
        return cost

    cdef inline double energy(self, Outing* trip) noexcept nogil:
        return self.price(trip.length, trip.load) + self.junction_price * trip.junctions

    cdef inline Outing* touch(self, int trip) noexcept nogil:
        """A trip that is about to change."""
        if self.touched_at[trip] != self.trials:
            self.touched_at[trip] = self.trials
            self.touched.push_back(trip)
            self.saved[trip] = self.trips[trip]
        return &self.trips[trip]

    cdef void measure(self, int number) noexcept nogil:
        """Choose the modes that make a trip shortest, and work out its links and sums."""
        cdef Outing* trip = &self.trips[number]
        cdef int count = trip.visits.size() - 1, at, mode, before, low = 0, high = 0, last = -1
        cdef double best, distance
        cdef Visit* visit
        for at in range(count):
            visit = &trip.visits[at]
            for mode in range(self.first_modes[visit.task], self.first_modes[visit.task + 1]):
                best = INFINITY if at else self.table[self.source, self.starts[mode]]
                for before in range(low, high):
                    distance = self.table[self.ends[before], self.starts[mode]]
                    distance += self.reached[before]
                    if distance < best:
                        best, self.came_from[mode] = distance, before
                self.reached[mode] = best
            low, high = self.first_modes[visit.task], self.first_modes[visit.task + 1]
        best = INFINITY
        for mode in range(low, high):
            distance = self.reached[mode] + self.turned[self.sink, self.ends[mode]]
            if distance < best:
                best, last = distance, mode

        trip.length = trip.load = 0
        trip.junctions = JUNCTIONS_PER_TRIP if count else 0
        self.stamp += 1
        for at in range(count - 1, -1, -1):
            visit = &trip.visits[at]
            visit.mode, visit.start, visit.end = last, self.starts[last], self.ends[last]
            visit[1].link = self.table[visit.end, visit[1].start]
            trip.length += self.lengths[visit.task] + visit[1].link
            trip.load += self.demands[visit.task]
            trip.junctions += self.seen_at[visit.start] != self.stamp
            self.seen_at[visit.start] = self.stamp
            trip.junctions += self.seen_at[visit.end] != self.stamp
            self.seen_at[visit.end] = self.stamp
            last = self.came_from[last]
        trip.visits[0].link = self.table[self.source, trip.visits[0].start]
        trip.length += trip.visits[0].link
        self.steps += 6 * count + 10

    cdef inline int node_before(self, Outing* trip, int at) noexcept nogil:
        return trip.visits[at - 1].end if at else self.source

    cdef inline void relink(self, Outing* trip, int at) noexcept nogil:
        trip.length -= trip.visits[at].link
        trip.visits[at].link = self.table[self.node_before(trip, at), trip.visits[at].start]
        trip.length += trip.visits[at].link

    cdef inline int place_of(self, int task) noexcept nogil:
        cdef Visit* visits = self.trips[self.trip_of[task]].visits.data()
        cdef int at = 0
        while visits[at].task != task:
            at += 1
        return at

    cdef void ruin(self, int seed) noexcept nogil:
        cdef int longest = 1 + random_below(&self.random, LONGEST_STRING)
        cdef int wanted = 1 + random_below(&self.random, 2 * MEAN_REMOVED - 1)
        cdef bint is_once_a_trip = random_below(&self.random, 2)
        cdef int rank, task, count, size, gap, first, head
        cdef Outing* trip
        self.removed.clear()
        for rank in range(-1, self.neighbours.shape[1]):
            task = self.neighbours[seed, rank] if rank >= 0 else seed
            if self.trip_of[task] < 0:
                continue
            if is_once_a_trip and self.touched_at[self.trip_of[task]] == self.trials:
                continue
            trip = self.touch(self.trip_of[task])
            count, gap = trip.visits.size() - 1, 0
            size = 1 + random_below(&self.random, min(count, longest))
            if 1 < size < count and random_below(&self.random, 2):  # Its middle is spared.
                gap = 1 + random_below(&self.random, min(count - size, LONGEST_STRING))
            first = self.place_of(task) - random_below(&self.random, size + gap)
            first = max(0, min(first, count - size - gap))
            head = 1 + random_below(&self.random, size - 1) if gap else size
            self.remove(trip, first + head + gap, size - head)
            self.remove(trip, first, head)
            if <int>self.removed.size() >= wanted:
                return

    cdef void remove(self, Outing* trip, int first, int count) noexcept nogil:
        cdef int at, task
        for at in range(first, first + count):
            task = trip.visits[at].task
            trip.length -= trip.visits[at].link + self.lengths[task]
            trip.load -= self.demands[task]
            self.trip_of[task] = -1
            self.removed.push_back(pair[double, int](0, task))
        trip.visits.erase(trip.visits.begin() + first, trip.visits.begin() + first + count)
        self.relink(trip, first)

    cdef void recreate(self) noexcept nogil:
        """Put the tasks back: at random, or the largest, the farthest or the nearest first."""
        cdef int order = random_below(&self.random, 11), task
        cdef size_t at
        cdef double key
        for at in range(self.removed.size()):
            task = self.removed[at].second
            key = self.table[self.source, self.starts[self.first_modes[task]]]
            if order < 4:
                key = random_fraction(&self.random)
            elif order < 8:
                key = -self.demands[task] / self.heaviest - self.lengths[task] / self.longest
            self.removed[at].first = -key if order in (8, 9) else key
        sort(self.removed.begin(), self.removed.end())
        for at in range(self.removed.size()):
            self.insert(self.removed[at].second)

    cdef void insert(self, int task) noexcept nogil:
        cdef int count = self.trips.size(), offset = random_below(&self.random, count)
        cdef int turn, number, mode, at, node, best_trip = -1, best_at = 0, best_mode = 0
        cdef double best = INFINITY, length = self.lengths[task], demand = self.demands[task]
        cdef double now, least, detour, cost
        cdef bint has_tried_empty = False
        cdef const double* to_start
        cdef const double* from_end
        cdef Outing* trip
        cdef Visit* visits
        for turn in range(count):
            number = turn + offset - (count if turn + offset >= count else 0)
            trip = &self.trips[number]
            if trip.visits.size() == 1:
                if has_tried_empty:
                    continue
                has_tried_empty = True
            now, visits, least = self.price(trip.length, trip.load), trip.visits.data(), INFINITY
            if self.price(trip.length, trip.load + demand) - now >= best:
                continue
            for mode in range(self.first_modes[task], self.first_modes[task + 1]):
                to_start = &self.turned[self.starts[mode], 0]
                from_end, node = &self.table[self.ends[mode], 0], self.source
                for at in range(<int>trip.visits.size()):
                    detour = to_start[node] + from_end[visits[at].start] - visits[at].link
                    node = visits[at].end
                    if detour < least and (best_trip < 0 or random_below(&self.random, BLINK)):
                        least = detour
                        cost = self.price(trip.length + length + detour, trip.load + demand) - now
                        if cost < best:
                            best, best_trip, best_at, best_mode = cost, number, at, mode
                self.steps += trip.visits.size() // 2 + 4
        trip = self.touch(best_trip)
        trip.visits.insert(
            trip.visits.begin() + best_at,
            Visit(task, best_mode, self.starts[best_mode], self.ends[best_mode], 0),
        )
        trip.length += length
        trip.load += demand
        self.relink(trip, best_at)
        self.relink(trip, best_at + 1)

    cdef void reorder(self, int task, int other, double allowed) noexcept nogil:
        """Turn round the stretch between two tasks of a trip, or swap it with the one after it."""
        cdef Outing* trip = &self.trips[self.trip_of[task]]
        cdef int one = self.place_of(task) + random_below(&self.random, 2)
        cdef int two = self.place_of(other) + random_below(&self.random, 2)
        cdef int low = min(one, two), high = max(one, two), at, best_at = -1
        cdef Visit* visits = trip.visits.data()
        cdef double change, best
        cdef const double* before = &self.table[self.node_before(trip, low), 0]
        if low == high:
            return
        self.steps += trip.visits.size()
        allowed += visits[low].link + visits[high].link
        if random_below(&self.random, 2):
            change = self.table[visits[low].start, visits[high].start]
            if change + before[visits[high - 1].end] <= allowed:
                self.touch(self.trip_of[task])
                reverse(visits + low, visits + high)
            return
        best = allowed - before[visits[high].start]
        for at in range(high + 1, <int>trip.visits.size()):
            change = self.turned[visits[low].start, visits[at - 1].end] - visits[at].link
            change += self.table[visits[high - 1].end, visits[at].start]
            if change <= best:
                best, best_at = change, at
        if best_at >= 0:
            self.touch(self.trip_of[task])
            rotate(visits + low, visits + high, visits + best_at)

    cdef void exchange(self, int task, int other, double allowed) noexcept nogil:
        """Cut two trips at these tasks, and swap the best two stretches that start there."""
        cdef Outing* one = self.touch(self.trip_of[task])
        cdef Outing* two = self.touch(self.trip_of[other])
        cdef int i, j, k, m, best_k = -1, best_m = -1, side
        cdef int one_count = one.visits.size() - 1, two_count = two.visits.size() - 1
        cdef double cost, length, load, ours, theirs
        cdef double best = self.price(one.length, one.load) + allowed
        best += self.price(two.length, two.load)
        if self.is_symmetric:
            side = random_below(&self.random, 3)
            if side < 2:
                self.turn_round(two if side else one)
        i = self.place_of(task) + random_below(&self.random, 2)
        j = self.place_of(other) + random_below(&self.random, 2)
        self.add_up(one, i, &self.one_walked, &self.one_load)
        self.add_up(two, j, &self.two_walked, &self.two_load)
        k = i
        while k <= one_count:
            m = j + (k == i)
            while m <= two_count:
                load = self.two_load[m - j] - self.one_load[k - i]
                ours, theirs = self.one_walked[k - i], self.two_walked[m - j]
                length = self.spliced(one, i, k, ours, two, j, m, theirs)
                cost = self.price(length, one.load + load)
                length = self.spliced(two, j, m, theirs, one, i, k, ours)
                cost += self.price(length, two.load - load)
                if cost <= best:
                    best, best_k, best_m = cost, k, m
                m = max(m + 1, two_count) if m - j == LONGEST_SWAP else m + 1
                self.steps += 3
            k = max(k + 1, one_count) if k - i == LONGEST_SWAP else k + 1
        if best_k >= 0:
            swap_stretches(&one.visits, i, best_k, &two.visits, j, best_m)

    cdef void turn_round(self, Outing* trip) noexcept nogil:
        """Only `measure` puts the modes right again."""
        cdef int at
        cdef Visit* visit
        reverse(trip.visits.begin(), trip.visits.end() - 1)
        for at in range(<int>trip.visits.size()):
            visit = &trip.visits[at]
            visit.start, visit.end = visit.end, visit.start
            visit.link = self.table[self.node_before(trip, at), visit.start]

    cdef void add_up(
        self, Outing* trip, int first, vector[double]* walked, vector[double]* load
    ) noexcept nogil:
        """The length, with links, and the load of the first so many visits from this one on."""
        cdef int at, task
        walked.assign(1, 0)
        load.assign(1, 0)
        for at in range(first, <int>trip.visits.size() - 1):
            task = trip.visits[at].task
            walked.push_back(walked.back() + trip.visits[at].link + self.lengths[task])
            load.push_back(load.back() + self.demands[task])

    cdef inline double spliced(
        self, Outing* host, int i, int k, double lost, Outing* guest, int j, int m, double gained
    ) noexcept nogil:
        """The host's length, with the guest's visits from j up to m in place of its i up to k."""
        cdef double length = host.length - lost - host.visits[k].link
        cdef int node = self.node_before(host, i)
        if m > j:
            length += self.table[node, guest.visits[j].start] + gained - guest.visits[j].link
            node = guest.visits[m - 1].end
        return length + self.table[node, host.visits[k].start]


cdef void swap_stretches(
    vector[Visit]* one, int i, int k, vector[Visit]* two, int j, int m
) noexcept nogil:
    one.insert(one.begin() + k, two.begin() + j, two.begin() + m)
    two.erase(two.begin() + j, two.begin() + m)
    two.insert(two.begin() + j, one.begin() + i, one.begin() + k)
    one.erase(one.begin() + i, one.begin() + k)


cdef inline double adjusted(double price, int times_broken) noexcept nogil:
    if times_broken > (1 - WITHIN_LIMITS) * PRICED_EVERY:
        return min(price * PRICE_STEP, 1e150)
    return max(price / PRICE_STEP, 1e-150)
