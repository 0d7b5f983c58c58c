"""Builds every Cython kernel under src/. The rest of the package is described in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# A fused multiply-add rounds differently from NumPy, and kernels must get the same distances as
# `icosian check` does. MSVC does not fuse unless asked to.
UNIX_FLAGS = ["-std=c++17", "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
FLAGS = ["/std:c++17"] if sys.platform == "win32" else UNIX_FLAGS

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}

# For `make sanitize`. Its C++ differs, and so has a folder of its own.
IS_SANITIZED = "ICOSIAN_SANITIZE" in os.environ
SANITIZERS = ["-fsanitize=address"] * IS_SANITIZED
if IS_SANITIZED:
    FLAGS = [*FLAGS, *SANITIZERS, "-O1", "-g1", "-fno-omit-frame-pointer", "-D_GLIBCXX_ASSERTIONS"]
    DIRECTIVES |= {"boundscheck": True, "initializedcheck": True}

kernels = [
    Extension(
        ".".join(source.relative_to("src").with_suffix("").parts),
        [source.as_posix()],
        language="c++",
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZERS,
    )
    for source in sorted(Path("src").rglob("*.pyx"))
]

# Cython's own support code is half of each kernel, so it is compiled once for all.
support = Extension("icosian.core._cython", ["src/icosian/core/_cython.c"])

if "ICOSIAN_SKIP_KERNELS" in os.environ:  # The Makefile builds them apart from the install.
    setup()
else:
    setup(
        ext_modules=cythonize(
            [*kernels, support],
            shared_utility_qualified_name=support.name,
            build_dir="build/sanitize/cython" if IS_SANITIZED else "build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
        ),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
