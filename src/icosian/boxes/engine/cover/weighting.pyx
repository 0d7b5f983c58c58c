"""Row-weighting local search for the smallest set cover (Gao, Yao, Weise and Li, 2015).

It keeps one box fewer than the best cover, and swaps boxes so as to leave the least weight
uncovered. Points gain weight for as long as they are uncovered, which drives it out of dead ends.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below

cdef enum:
    LOOKS_PER_STEP = 6  # of work
    LOOKS_PER_SWAP = 300  # besides those that are counted
    MOST_WEIGHED = 16  # points, after a swap


cdef struct Point:
    int64_t weight
    int covers  # how many chosen boxes hold it
    int owners  # their exclusive or, which is the box itself if there is one
    int place  # among the uncovered


cdef struct Box:
    int64_t score  # the weight that it would newly cover or, below 0, that only it covers
    int64_t moved  # when it was last added or removed
    int place  # among the chosen
    bint may_return  # once a point of its own has been covered or uncovered


@cython.final
cdef class Weighting:
    """A cover of a matrix's rows by its columns: those of `start`, completed greedily."""

    cdef const int[::1] point_starts, boxes_of, box_starts, points_of
    cdef vector[Point] points
    cdef vector[Box] boxes
    cdef vector[int] chosen  # a heap, with the one whose loss costs least on top
    cdef vector[int] uncovered, best
    cdef int64_t now, noted, looks
    cdef uint64_t state

    def __init__(self, by_point, by_box, weights, const int64_t[::1] start, uint64_t seed):
        cdef const int64_t[::1] first_weights = weights
        cdef const int64_t[::1] gains = (by_box.T @ weights).astype(np.int64)
        cdef const int64_t[::1] heaviest_first = np.argsort(-weights, kind="stable")
        cdef int index
        self.point_starts, self.boxes_of = by_point.indptr, by_point.indices
        self.box_starts, self.points_of = by_box.indptr, by_box.indices
        self.state = seed
        with nogil:
            for index in range(first_weights.shape[0]):
                self.points.push_back(Point(first_weights[index], 0, 0, index))
                self.uncovered.push_back(index)
            for index in range(gains.shape[0]):
                self.boxes.push_back(Box(gains[index], 0, 0, True))
            for index in range(start.shape[0]):
                self.add(start[index])
            for index in range(heaviest_first.shape[0]):
                if not self.points[heaviest_first[index]].covers:
                    self.add(self.best_over(heaviest_first[index]))
            self.complete()
            self.best = self.chosen

    @property
    def cover(self):
        """The last of the smallest so far."""
        return np.array(<int[:self.best.size()]>self.best.data(), dtype=np.int64)

    def search(self, int least, int dropped, Meter meter not None):
        """Go on, until the meter is spent or `least` boxes are enough.

        Among many thousands of boxes, gaining one at a time is slow. It can then go with some more
        `dropped`, and complete what it has at the end.
        """
        cdef int added = -1
        with nogil:
            for _ in range(dropped):
                self.remove(self.chosen[0])
            while <int>self.best.size() > least and not meter.spend(self.looks // LOOKS_PER_STEP):
                self.looks = LOOKS_PER_SWAP
                self.now += 1
                if self.uncovered.empty():
                    self.note()
                    self.remove(self.chosen[0])
                    continue
                if self.uncovered.size() == 1 and self.now > self.noted + <int>self.best.size():
                    self.note()
                if self.chosen.empty():
                    break
                self.remove(self.cheapest(added))
                added = self.best_over(self.some_uncovered())
                self.add(added)
                self.weigh()
            if dropped:
                self.complete()
                self.note()

    cdef void note(self) noexcept nogil:
        """Keep the present cover, with a box for each uncovered point, unless it is larger."""
        cdef int point
        if self.chosen.size() + self.uncovered.size() <= self.best.size():
            self.best, self.noted = self.chosen, self.now
            for point in self.uncovered:
                self.best.push_back(self.best_over(point))

    cdef void complete(self) noexcept nogil:
        while not self.uncovered.empty():
            self.add(self.best_over(self.some_uncovered()))
        while not self.boxes[self.chosen[0]].score:
            self.remove(self.chosen[0])

    cdef inline int some_uncovered(self) noexcept nogil:
        return self.uncovered[random_below(&self.state, self.uncovered.size())]

    cdef inline bint is_better(self, int box, int other) noexcept nogil:
        if self.boxes[box].score != self.boxes[other].score:
            return self.boxes[box].score > self.boxes[other].score
        return self.boxes[box].moved < self.boxes[other].moved

    cdef inline int better_child(self, int place) noexcept nogil:
        cdef int child = 2 * place + 1
        if child + 1 < <int>self.chosen.size():
            child += self.is_better(self.chosen[child + 1], self.chosen[child])
        return child

    cdef int cheapest(self, int spared) noexcept nogil:
        if self.chosen[0] == spared and self.chosen.size() > 1:
            return self.chosen[self.better_child(0)]
        return self.chosen[0]

    cdef void sift(self, int box) noexcept nogil:
        """Move a chosen box to its place in the heap."""
        cdef int place = self.boxes[box].place, other
        while True:
            other = (place - 1) // 2
            if not (place and self.is_better(box, self.chosen[other])):
                other = self.better_child(place)
                if other >= <int>self.chosen.size() or not self.is_better(self.chosen[other], box):
                    break
            self.chosen[place] = self.chosen[other]
            self.boxes[self.chosen[place]].place, place = place, other
        self.chosen[place], self.boxes[box].place = box, place

    cdef int best_over(self, int point) noexcept nogil:
        cdef int best = self.boxes_of[self.point_starts[point]], entry, box
        for entry in range(self.point_starts[point] + 1, self.point_starts[point + 1]):
            box = self.boxes_of[entry]
            if self.boxes[box].may_return:
                if not self.boxes[best].may_return or self.is_better(box, best):
                    best = box
        return best

    cdef inline void credit(self, int point, int64_t weight, bint frees) noexcept nogil:
        """Add to the score of every box over this point."""
        cdef const int* box = &self.boxes_of[self.point_starts[point]]
        cdef const int* end = box + (self.point_starts[point + 1] - self.point_starts[point])
        cdef Box* boxes = self.boxes.data()
        self.looks += end - box
        while box < end:
            boxes[box[0]].score += weight
            if frees:
                boxes[box[0]].may_return = True
            box += 1

    cdef void add(self, int box) noexcept nogil:
        cdef int64_t gain = self.boxes[box].score
        cdef Point* point
        cdef int entry
        for entry in range(self.box_starts[box], self.box_starts[box + 1]):
            point = &self.points[self.points_of[entry]]
            if point.covers == 0:
                self.credit(self.points_of[entry], -point.weight, True)
                self.points[self.uncovered.back()].place = point.place
                self.uncovered[point.place] = self.uncovered.back()
                self.uncovered.pop_back()
            elif point.covers == 1:
                self.boxes[point.owners].score += point.weight
                self.sift(point.owners)
            point.covers += 1
            point.owners ^= box
        self.looks += self.box_starts[box + 1] - self.box_starts[box]
        self.boxes[box] = Box(-gain, self.now, self.chosen.size(), True)
        self.chosen.push_back(box)
        self.sift(box)

    cdef void remove(self, int box) noexcept nogil:
        cdef Box old = self.boxes[box]
        cdef Point* point
        cdef int entry, last = self.chosen.back()
        self.chosen.pop_back()
        if last != box:
            self.boxes[last].place = old.place
            self.chosen[old.place] = last
            self.sift(last)
        for entry in range(self.box_starts[box], self.box_starts[box + 1]):
            point = &self.points[self.points_of[entry]]
            point.covers -= 1
            point.owners ^= box
            if point.covers == 0:
                self.credit(self.points_of[entry], point.weight, True)
                point.place = self.uncovered.size()
                self.uncovered.push_back(self.points_of[entry])
            elif point.covers == 1:
                self.boxes[point.owners].score -= point.weight
                self.sift(point.owners)
        self.looks += self.box_starts[box + 1] - self.box_starts[box]
        self.boxes[box] = Box(-old.score, self.now, 0, False)

    cdef void weigh(self) noexcept nogil:
        cdef int count = self.uncovered.size(), index, point
        for index in range(min(count, <int>MOST_WEIGHED)):
            point = self.uncovered[index] if count <= MOST_WEIGHED else self.some_uncovered()
            self.points[point].weight += 1
            self.credit(point, 1, False)
