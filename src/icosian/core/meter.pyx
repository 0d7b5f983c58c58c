"""How kernels learn, without the GIL, that it is time to stop."""

from libc.stdint cimport int64_t

cdef extern from *:
    """
    #include <chrono>
    static double steady_seconds() {
        using namespace std::chrono;
        return duration<double>(steady_clock::now().time_since_epoch()).count();
    }
    """
    double steady_seconds() noexcept nogil


cdef class Clock:
    """The time of one solve, shared by its threads. It runs out at `limit`, or when halted."""

    def __init__(self, double limit):
        self.started = steady_seconds()
        self.limit = limit
        self.halt_asked.store(0)

    cdef double elapsed(self) noexcept nogil:
        return steady_seconds() - self.started

    cdef bint over(self) noexcept nogil:
        return self.halt_asked.load() or self.elapsed() >= self.limit

    def halt(self):
        self.halt_asked.store(1)

    @property
    def seconds(self):
        return self.elapsed()

    @property
    def is_over(self):
        return self.over()


cdef class Meter:
    """One time slice of one thread: it lasts for `quota` steps or `seconds`, whichever is less.

    A step is about one look at an edge. Kernels that can go on later pause when their meter is
    spent; the others count their steps, but give up only when the clock is over.
    """

    def __init__(self, Clock clock not None, int64_t quota, double seconds):
        self.clock = clock
        self.quota = quota
        self.pause_at = clock.elapsed() + seconds

    cdef bint spend(self, int64_t steps) noexcept nogil:
        """Count `steps`, and say whether the slice has ended."""
        self.steps += steps
        if self.steps >= self.quota or self.clock.halt_asked.load():
            return True
        return self.clock.elapsed() >= min(self.pause_at, self.clock.limit)

    def add(self, int64_t steps):
        """Count work that was done outside the kernels."""
        self.steps += steps

    @property
    def seconds_left(self):
        return max(min(self.pause_at, self.clock.limit) - self.clock.elapsed(), 0)

    @property
    def is_spent(self):
        return self.spend(0)
