# Only other kernels call it, through tightening.pxd.
