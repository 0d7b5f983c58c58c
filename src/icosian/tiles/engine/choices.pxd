# The loops with which `backtrack.pyx` filters a batch.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #include <array>
    #include <cstddef>
    #include <cstdint>

    struct Choice { uint32_t options; uint16_t first, parent; };
    struct Counters { const uint64_t* first; ptrdiff_t words, stride; };
    struct OptionFlags {
        const uint8_t *bytes, *bits;
        const uint64_t* masks;
        ptrdiff_t cells, stride;
    };

    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int lowest_bit(unsigned long bits) {
        unsigned long index;
        _BitScanForward(&index, bits);
        return index;
    }
    #else
    #define lowest_bit __builtin_ctz
    #endif

    struct Selection { uint32_t places[8], count; };
    static const std::array<Selection, 256> SELECTIONS = [] {
        std::array<Selection, 256> all{};
        for (int bits = 0; bits < 256; bits++)
            for (int place = 0; place < 8; place++)
                if (bits >> place & 1) all[bits].places[all[bits].count++] = place;
        return all;
    }();

    #if defined(__x86_64__) && defined(__GNUC__)
    #include <immintrin.h>
    #define has_avx2() __builtin_cpu_supports("avx2")

    // A shuffle looks up a byte of two words for each of 32 options. `wide` is for more words.
    template <int cells, bool wide> __attribute__((target("avx2")))
    static void strike(
        Choice* choices, uint8_t* marks, ptrdiff_t count, OptionFlags flags, Counters counters
    ) {
        for (ptrdiff_t index = 0; index < count; index++) {
            const Choice choice = choices[index];
            __m256i used = _mm256_setzero_si256();
            for (int word = 0; word < (wide ? counters.words : 1); word += 2) {
                const uint64_t* low = counters.first + word * counters.stride + choice.parent;
                const uint64_t* high = word + 1 < counters.words ? low + counters.stride : low;
                const __m256i both =
                    _mm256_unpacklo_epi64(_mm256_set1_epi64x(*low), _mm256_set1_epi64x(*high));
                for (int cell = 0; cell < cells; cell++) {
                    const ptrdiff_t first = cell * flags.stride + choice.first;
                    const __m256i bits = _mm256_loadu_si256((const __m256i*)(flags.bits + first));
                    __m256i bytes = _mm256_loadu_si256((const __m256i*)(flags.bytes + first));
                    if (wide)  // A byte of other words gets its top bit set, and so finds 0.
                        bytes = _mm256_adds_epu8(
                            bytes ^ _mm256_set1_epi8(8 * word), _mm256_set1_epi8(128 - 16));
                    used |= _mm256_shuffle_epi8(both, bytes) & bits;
                }
            }
            const __m256i is_free = _mm256_cmpeq_epi8(used, _mm256_setzero_si256());
            const uint32_t options = choice.options & _mm256_movemask_epi8(is_free);
            choices[index].options = options;
            marks[index] = options != 0;
        }
    }

    static inline void strike_used_avx2(
        Choice* choices, uint8_t* marks, ptrdiff_t count, OptionFlags flags, Counters counters
    ) {
        const auto function = counters.words > 2 ? strike<1, true>
            : flags.cells == 1 ? strike<1, false>
            : flags.cells == 2 ? strike<2, false> : strike<3, false>;
        function(choices, marks, count, flags, counters);
    }
    #else
    #define has_avx2() 0
    #define strike_used_avx2(...)
    #endif
    """
    ctypedef struct Choice:  # Some options that are still to be tried on a partial tiling.
        uint32_t options  # A bit for each of the options from `first` on.
        uint16_t first
        uint16_t parent

    ctypedef struct Counters:  # The `TileCounters` of a batch, with a row for each word.
        const uint64_t* first
        Py_ssize_t words
        Py_ssize_t stride

    ctypedef struct OptionFlags:  # Those of an `OptionTable`. Two have a row for each cell.
        const uint8_t* bytes
        const uint8_t* bits
        const uint64_t* masks
        Py_ssize_t cells
        Py_ssize_t stride

    ctypedef struct Selection:  # Which bits of a byte are set.
        uint32_t places[8]
        uint32_t count

    const Selection SELECTIONS[256]
    int lowest_bit(uint32_t bits) noexcept nogil
    bint has_avx2()

    # Does what `strike_used` does, by vector instructions.
    void strike_used_avx2(
        Choice* choices, uint8_t* marks, Py_ssize_t count, OptionFlags flags, Counters counters
    ) noexcept nogil


cdef enum:
    OPTIONS_PER_CHOICE = 32
    MARKS_PADDING = 8


cdef struct Move:  # A partial tiling of the current batch, and the option that is laid on it.
    uint16_t parent
    uint16_t option


ctypedef fused Item:
    Move
    Choice


cdef inline uint32_t free_of_eight(
    Py_ssize_t first, Py_ssize_t parent, OptionFlags flags, Counters counters
) noexcept nogil:
    """A bit for each of eight options, which is set if the parent has the tiles that it needs."""
    cdef const uint64_t* words = counters.first + parent
    cdef const uint64_t* masks = flags.masks + 2 * first
    cdef uint64_t used
    cdef uint32_t free = 0
    cdef Py_ssize_t place, byte
    if counters.words == 1:
        for place in range(7, -1, -1):
            free = 2 * free + (masks[2 * place] & words[0] == 0)
    elif counters.words == 2:
        for place in range(7, -1, -1):
            used = masks[2 * place] & words[0] | masks[2 * place + 1] & words[counters.stride]
            free = 2 * free + (used == 0)
    else:
        for place in range(7, -1, -1):
            byte = flags.bytes[first + place]
            used = words[(byte >> 3) * counters.stride] >> 8 * (byte & 7)
            free = 2 * free + (used & flags.bits[first + place] == 0)
    return free


cdef inline void strike_used(
    Choice* choices, uint8_t* marks, Py_ssize_t count, OptionFlags flags, Counters counters
) noexcept nogil:
    """Remove the options that need a tile which is used up, and mark the choices with any left.

    A block has up to three cells if the counters lie in two words, and otherwise one.
    """
    cdef Choice choice
    cdef uint32_t free
    cdef Py_ssize_t index, start
    for index in range(count):
        choice, free = choices[index], 0
        for start in range(0, OPTIONS_PER_CHOICE, 8):  # In eights, its end is easier to predict.
            free |= free_of_eight(choice.first + start, choice.parent, flags, counters) << start
            if choice.options >> start < 256:
                break
        choices[index].options = free = free & choice.options
        marks[index] = free != 0


cdef inline Py_ssize_t keep_marked(
    Item* items, uint8_t* marks, Py_ssize_t count, uint32_t* places
) noexcept nogil:
    """Move the items whose mark is 1 to the front, and return how many they are.

    It lists their places eight at a time, so `marks` and `places` need `MARKS_PADDING`. A loop
    that advanced its output item by item would wait for each mark before it could go on.
    """
    cdef uint64_t eight, gather
    cdef Selection selection
    cdef Py_ssize_t start, index, kept = 0
    # Times this, eight marks meet in the top byte, whichever order bytes have in memory.
    memcpy(&gather, b"\x80\x40\x20\x10\x08\x04\x02\x01", 8)
    for index in range(MARKS_PADDING):
        marks[count + index] = 0
    for start in range(0, count, 8):
        memcpy(&eight, marks + start, 8)
        selection = SELECTIONS[eight * gather >> 56]
        for index in range(8):
            places[kept + index] = <uint32_t>start + selection.places[index]
        kept += selection.count
    for index in range(kept):
        items[index] = items[places[index]]
    return kept
