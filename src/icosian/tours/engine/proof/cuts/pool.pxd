from libc.stdint cimport uint64_t
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from icosian.tours.engine.proof.cuts.support cimport SupportGraph


cdef struct SiteRun:  # the sites from `begin` up to, but not including, `end`
    int begin
    int end


ctypedef vector[SiteRun] Set
ctypedef vector[Set] Cut


cdef class TourCutPool:
    cdef readonly int size                    # the number of sites
    cdef vector[Cut] cuts
    cdef unordered_map[uint64_t, int] by_hash
    cdef vector[char] marks                   # scratch, and otherwise 0

    cdef int insert(self, Cut& cut) noexcept nogil
    cdef Set gather(self, SupportGraph shrunk, vector[int]& groups, bint may_flip) noexcept nogil
    cdef void mark(self, Set& sites, char mark) noexcept nogil
    cdef double slack(self, int number, SupportGraph graph) noexcept nogil


cdef inline int count_sites(Set& sites) noexcept nogil:
    cdef int count = 0
    cdef SiteRun run
    for run in sites:
        count += run.end - run.begin
    return count
