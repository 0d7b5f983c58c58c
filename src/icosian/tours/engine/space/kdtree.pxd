from libcpp.vector cimport vector

from icosian.core.meter cimport Clock
from icosian.tours.engine.space.metric cimport SiteMetric, Site


cdef struct KdBox:
    double low[3]
    double high[3]
    int begin     # it holds the sites from `begin` up to, but not including, `end`
    int end
    int children  # the index of the first of its two halves, or 0 for a leaf


cdef class SiteSpace:
    cdef readonly int size
    cdef readonly object costs, pins
    cdef SiteMetric metric
    cdef vector[Site] sites
    cdef vector[KdBox] boxes
    cdef vector[int] partners

    cdef void add_box(self, int begin, int end) noexcept nogil
    cdef void split(self, int index, Clock clock) noexcept nogil
