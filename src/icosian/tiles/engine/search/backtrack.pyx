"""Depth-first search over batches of partial tilings. `plan.py` explains their words.

A plain backtracker spends most of its time on branches that the processor guesses wrongly. Here
each depth holds some hundreds of partial tilings, and each loop does one thing to all of them
without a branch: it always writes its result, and moves on only if that is worth keeping.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint16_t, uint64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_fraction

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int lowest_bit(unsigned long long bits) {
        unsigned long index;
        _BitScanForward64(&index, bits);
        return index;
    }
    #else
    #define lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit(uint64_t bits) noexcept nogil

cdef enum:
    MOST_TWINS = 6
    WORDS_PER_STEP = 4  # of work
    WORDS_PER_BATCH = 40  # what handling one costs, however small it is
    WORDS_BETWEEN_LOOKS = 100_000  # at the clock


cdef struct Move:  # a partial tiling one depth up, and the face that is laid on it
    uint16_t parent
    uint16_t face


cdef struct Choice:  # the kinds that are still to be tried on a partial tiling
    uint64_t flags
    int row  # of the table
    int parent


cdef struct Test:
    int word
    uint64_t mask
    uint64_t wanted


cdef struct Level:  # a step of the plan, and the batch that waits for it
    int cell
    int key_word
    int key_shift
    uint64_t key_mask
    const uint64_t* flags
    const uint16_t* faces
    const uint16_t* twins
    vector[const uint64_t*] additions  # NULL for a word that stays as it is
    vector[Test] tests

    vector[uint64_t] words  # word 0 of the whole batch, then word 1, and so on
    vector[Choice] choices
    int waiting  # how many of the choices are in use
    vector[Move] moves  # which made the batch below


cdef const uint64_t* wide(const uint64_t[::1] array):
    return &array[0]


cdef const uint16_t* narrow(const uint16_t[::1] array):
    return &array[0]


@cython.final
cdef class Backtracker:
    """Holds a part of the search: at first none. A batch has up to `size` partial tilings."""

    cdef object plan
    cdef vector[Level] levels
    cdef vector[uint16_t] kept
    cdef int size, stride, word_count, counter_words, depth
    cdef int64_t handled  # words, since the last look at the clock
    cdef readonly int64_t placements

    def __init__(self, plan, int size):
        cdef Level* level
        self.plan, self.size, self.stride, self.depth = plan, size, size + MOST_TWINS, -1
        self.word_count, self.counter_words = len(plan.start), plan.counter_words
        self.levels.resize(len(plan.steps))
        for depth, step in enumerate(plan.steps):
            level = &self.levels[depth]
            level.cell, level.key_word, level.key_shift = step.cell, step.key.word, step.key.shift
            level.key_mask = step.key.mask >> step.key.shift
            level.flags = wide(step.table.flags)
            level.faces, level.twins = narrow(step.table.faces), narrow(step.table.twins)
            level.additions.resize(self.word_count)
            for word, additions in step.additions.items():
                level.additions[word] = wide(additions)
            for word, mask, wanted in step.tests:
                level.tests.push_back(Test(word, mask, wanted))
            level.words.resize(self.word_count * self.stride)
            level.choices.resize(self.counter_words * self.stride + 1)
            level.moves.resize(self.stride)

    @property
    def is_idle(self):
        return self.depth < 0

    def start(self):
        """Take on the whole search."""
        for word, value in enumerate(self.plan.start):
            self.levels[0].words[word * self.stride] = value
        self.depth = 0
        self.find_choices(&self.levels[0], 1)

    def share(self, Backtracker idle not None):
        """Hand every other waiting choice to an idle backtracker with the same plan and size."""
        cdef Level* mine
        cdef Level* theirs
        cdef Level* taker
        cdef int depth, index, waiting, dealt = 0
        for depth in range(self.depth + 1):
            mine, theirs = &self.levels[depth], &idle.levels[depth]
            theirs.words, theirs.moves = mine.words, mine.moves
            waiting, mine.waiting, theirs.waiting = mine.waiting, 0, 0
            for index in range(waiting):
                taker = theirs if dealt % 2 else mine
                taker.choices[taker.waiting] = mine.choices[index]
                taker.waiting += 1
                dealt += 1
        idle.depth = self.depth

    def run(self, Meter meter not None, int64_t wanted):
        """Search until the meter is spent, or the `wanted` number of pictures is reached.

        Gives how many were found, and their faces by cell. With `wanted` 0 they are only counted.
        """
        cdef int64_t found = 0
        cdef int count
        with nogil:
            while self.depth >= 0 and not 0 < wanted <= found:
                if not self.levels[self.depth].waiting:
                    self.depth -= 1
                    continue
                count = self.next_moves(&self.levels[self.depth])
                if self.depth + 1 < <int>self.levels.size():
                    self.descend(count)
                else:
                    found += count
                    self.keep(count if wanted else 0)
                if self.handled > WORDS_BETWEEN_LOOKS and self.settle(meter):
                    break
            self.settle(meter)
        return found, self.take_kept()

    def probe(self, Meter meter not None, uint64_t seed):
        """Go down once, with a random sample of each depth (Knuth, 1975; Rubinstein, 2013).

        Gives an estimate of the whole search's placements, and any pictures that were found. It
        leaves the backtracker idle.
        """
        cdef vector[Move] moves
        cdef Level* level
        cdef double weight = 1, total = 0, spacing
        cdef int count = 1, index, drawn
        self.start()
        with nogil:
            while count and not meter.clock.over():
                level = &self.levels[self.depth]
                moves.clear()
                while level.waiting:
                    count = self.next_moves(level)
                    moves.insert(moves.end(), level.moves.begin(), level.moves.begin() + count)
                count = min(<int>moves.size(), self.size)
                total += weight * moves.size()
                spacing = moves.size() / <double>max(count, 1)
                weight = min(weight * spacing, 1e290)
                for index in range(count):
                    drawn = <int>((index + 1 - random_fraction(&seed)) * spacing)
                    level.moves[index] = moves[min(drawn, <int>moves.size() - 1)]
                if self.depth + 1 == <int>self.levels.size():
                    self.keep(count)
                    break
                self.descend(count)
            self.settle(meter)
        self.depth = -1
        return total, self.take_kept()

    cdef bint settle(self, Meter meter) noexcept nogil:
        cdef int64_t steps = self.handled // WORDS_PER_STEP
        self.handled = 0
        return meter.spend(steps)

    cdef void find_choices(self, Level* level, int count) noexcept nogil:
        """For each of a new batch, the kinds that fit its key and are not used up."""
        cdef const uint64_t* keys = &level.words[level.key_word * self.stride]
        cdef const uint64_t* counters
        cdef const uint64_t* table = level.flags
        cdef Choice* choice = level.choices.data()
        cdef uint64_t mask = level.key_mask, flags
        cdef int shift = level.key_shift, words = self.counter_words, word, parent, row
        for word in range(words):
            counters = &level.words[word * self.stride]
            for parent in range(count):
                row = (keys[parent] >> shift & mask) * words + word
                flags = table[row] & ~counters[parent]
                choice[0] = Choice(flags, row, parent)
                choice += flags != 0
        level.waiting = choice - level.choices.data()

    cdef int next_moves(self, Level* level) noexcept nogil:
        """Fill `moves` from the waiting choices, a kind from each in turn. Gives how many."""
        cdef Move* move = level.moves.data()
        cdef Move* full = move + self.size
        cdef Choice* choices = level.choices.data()
        cdef const uint16_t* faces = level.faces
        cdef const uint16_t* twins = level.twins
        cdef Choice choice
        cdef int waiting = level.waiting, end, index, face, count
        while waiting and move < full:
            end = waiting
            waiting = max(0, end - <int>(full - move))
            for index in range(waiting, end):
                choice = choices[index]
                if move < full:
                    face = faces[64 * choice.row + lowest_bit(choice.flags)]
                    choice.flags &= choice.flags - 1
                    while True:
                        move[0] = Move(choice.parent, face)
                        move += 1
                        face = twins[face]
                        if not face:
                            break
                choices[waiting] = choice
                waiting += choice.flags != 0
        level.waiting, count = waiting, move - level.moves.data()
        self.handled += count * self.word_count + WORDS_PER_BATCH
        for index in range(<int>level.tests.size()):
            count = self.apply_test(level, level.tests[index], count)
        self.placements += count
        return count

    cdef int apply_test(self, Level* level, Test test, int count) noexcept nogil:
        cdef const uint64_t* words = &level.words[test.word * self.stride]
        cdef const uint64_t* additions = level.additions[test.word]
        cdef Move* moves = level.moves.data()
        cdef Move move
        cdef int index, passed = 0
        for index in range(count):
            move = moves[index]
            moves[passed] = move
            passed += (words[move.parent] + additions[move.face]) & test.mask == test.wanted
        return passed

    cdef void descend(self, int count) noexcept nogil:
        """Make the batch below, by the first `count` moves."""
        cdef Level* level = &self.levels[self.depth]
        cdef const Move* moves = level.moves.data()
        cdef const uint64_t* additions
        cdef const uint64_t* old
        cdef uint64_t* new
        cdef int word, index
        for word in range(self.word_count):
            old, new = &level.words[word * self.stride], &level[1].words[word * self.stride]
            additions = level.additions[word]
            if additions == NULL:
                for index in range(count):
                    new[index] = old[moves[index].parent]
            else:
                for index in range(count):
                    new[index] = old[moves[index].parent] + additions[moves[index].face]
        self.depth += 1
        self.find_choices(level + 1, count)

    cdef void keep(self, int count) noexcept nogil:
        """Trace the first `count` moves of the last depth back to the empty board."""
        cdef int cells = self.levels.size(), index, depth, parent
        cdef size_t start = self.kept.size()
        cdef Move move
        self.kept.resize(start + count * cells)
        for index in range(count):
            parent = index
            for depth in range(cells - 1, -1, -1):
                move = self.levels[depth].moves[parent]
                self.kept[start + index * cells + self.levels[depth].cell] = move.face
                parent = move.parent
        self.handled += count * cells

    cdef object take_kept(self):
        pictures = np.empty(self.kept.size(), dtype=np.int64)
        if not self.kept.empty():
            pictures[:] = <uint16_t[:self.kept.size()]>self.kept.data()
        self.kept.clear()
        return pictures.reshape(-1, self.levels.size())
