# Only other kernels call it, through simplex.pxd.
