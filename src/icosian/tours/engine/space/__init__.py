"""Places as kernels see them: integer costs, a k-d tree and candidate edges."""
