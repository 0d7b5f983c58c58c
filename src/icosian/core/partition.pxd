"""Disjoint sets, as an array in which each element names its parent and a root names itself."""


cdef inline int find_root(int* parent, int element) noexcept nogil:
    while parent[element] != element:
        parent[element] = parent[parent[element]]  # path halving
        element = parent[element]
    return element


cdef inline bint unite(int* parent, int a, int b) noexcept nogil:
    """Join the sets of `a` and `b`. False if they were one already."""
    a, b = find_root(parent, a), find_root(parent, b)
    parent[max(a, b)] = min(a, b)
    return a != b
