"""Depth-first search over batches of partial tilings. `plan.py` explains how those are stored.

A plain backtracker spends most of its time on branches that the processor mispredicts. Here each
depth holds some hundreds of partial tilings, and each loop does one thing to all of them without a
branch: it always writes its result, and advances its output only if that result is to be kept.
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
    MOST_FACES = 6  # Of one type. A full batch may overflow by this many moves.
    WORDS_PER_STEP = 4  # Handling this many words counts as one step of work.
    WORDS_PER_BATCH = 40  # The overhead of a batch, however small it is.
    WORDS_PER_CHARGE = 100_000  # The meter is charged, and the clock read, after this many.


cdef struct Move:  # A partial tiling of the current batch, and the face that is laid on it.
    uint16_t parent
    uint16_t face


cdef struct Choice:  # The types of tile that are still to be tried on a partial tiling.
    uint64_t flags
    int row  # Its row in the level's table of faces.
    int parent


cdef struct Test:
    int word
    uint64_t mask
    uint64_t wanted


cdef struct Level:  # One level of the plan, and the batch of partial tilings at that depth.
    int cell
    int key_word
    int key_shift
    uint64_t key_mask
    const uint64_t* flags
    const uint16_t* faces
    const uint16_t* next_faces
    vector[const uint64_t*] additions  # NULL for a word that stays as it is.
    vector[Test] tests

    vector[uint64_t] words  # Word 0 of the whole batch, then word 1, and so on.
    vector[Choice] choices
    int waiting  # How many of the choices are in use.
    vector[Move] moves  # The moves that made the batch at the next depth.


cdef const uint64_t* data64(const uint64_t[::1] array):
    return &array[0]


cdef const uint16_t* data16(const uint16_t[::1] array):
    return &array[0]


@cython.final
cdef class Backtracker:
    """Searches a part of the tree, in batches of up to `size` partial tilings.

    It is idle until it is started, or until another shares its work with it.
    """

    cdef object plan
    cdef vector[Level] levels
    cdef vector[uint16_t] kept
    cdef int size, stride, word_count, counter_words, depth
    cdef int64_t handled  # The words handled since the meter was last charged.
    cdef readonly int64_t nodes  # The partial tilings made so far.

    def __init__(self, plan, int size):
        cdef Level* level
        self.plan, self.size, self.stride, self.depth = plan, size, size + MOST_FACES, -1
        self.word_count, self.counter_words = len(plan.start), plan.counter_words
        self.levels.resize(len(plan.levels))
        for depth, planned in enumerate(plan.levels):
            level = &self.levels[depth]
            level.cell = planned.cell
            level.key_word, level.key_shift = planned.key.word, planned.key.shift
            level.key_mask = planned.key.mask >> planned.key.shift
            level.flags = data64(planned.table.flags)
            level.faces = data16(planned.table.faces)
            level.next_faces = data16(planned.table.next_faces)
            level.additions.resize(self.word_count)
            for word, additions in planned.additions.items():
                level.additions[word] = data64(additions)
            for word, mask, wanted in planned.tests:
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
        """Hand every second waiting choice to an idle backtracker with the same plan and size."""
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
        """Search until the meter is spent, or the `wanted` number of patterns is reached.

        Returns how many were found, and their faces by cell. If `wanted` is 0, they are only
        counted.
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
                if self.handled > WORDS_PER_CHARGE and self.charge(meter):
                    break
            self.charge(meter)
        return found, self.take_kept()

    def probe(self, Meter meter not None, uint64_t seed):
        """Descend once, keeping a random sample at each depth (Knuth, 1975; Rubinstein, 2013).

        Returns an estimate of the nodes of the whole search, and any patterns that were found. It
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
            self.charge(meter)
        self.depth = -1
        return total, self.take_kept()

    cdef bint charge(self, Meter meter) noexcept nogil:
        """Charge the meter for the words handled, and return whether it is spent."""
        cdef int64_t steps = self.handled // WORDS_PER_STEP
        self.handled = 0
        return meter.spend(steps)

    cdef void find_choices(self, Level* level, int count) noexcept nogil:
        """For each partial tiling of a new batch, find the unused types that fit its key."""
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
        """Fill `moves` with one type from each waiting choice at a time. Return how many pass."""
        cdef Move* move = level.moves.data()
        cdef Move* full = move + self.size
        cdef Choice* choices = level.choices.data()
        cdef const uint16_t* faces = level.faces
        cdef const uint16_t* next_faces = level.next_faces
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
                        face = next_faces[face]
                        if not face:
                            break
                choices[waiting] = choice
                waiting += choice.flags != 0
        level.waiting, count = waiting, move - level.moves.data()
        self.handled += count * self.word_count + WORDS_PER_BATCH
        for index in range(<int>level.tests.size()):
            count = self.apply_test(level, level.tests[index], count)
        self.nodes += count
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
        """Make the batch at the next depth from the first `count` moves."""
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
        """Store the patterns of the first `count` moves of the last depth, by tracing them back."""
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
        patterns = np.empty(self.kept.size(), dtype=np.int64)
        if not self.kept.empty():
            patterns[:] = <uint16_t[:self.kept.size()]>self.kept.data()
        self.kept.clear()
        return patterns.reshape(-1, self.levels.size())
