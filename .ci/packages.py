"""Install each kind of package into a clean environment outside the checkout, and try it there.

Name some of `wheel`, `sdist` and `git`, or none for all. The wheel is tried twice: with the newest
dependencies, and with the lowest that pyproject.toml allows, extras included. `git` installs the
last commit, and not the files as they stand. The Python is the one that runs this, or that of
`--python`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent
KINDS = ["wheel", "sdist", "git"]
SMOKE_TEST = ROOT / ".ci/smoke.py"


def try_package(kind: str, python: str, folder: Path) -> None:
    def run(*arguments: object, **variables: str) -> None:
        subprocess.run(
            list(map(str, arguments)), cwd=folder, env=os.environ | variables, check=True
        )

    print(f"The {kind}:", flush=True)
    run(python, "-m", "venv", "newest")
    newest = folder / "newest/bin/python"
    pip = [newest, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    source: object = f"git+{ROOT.as_uri()}"
    if kind != "git":
        build = [sys.executable, "-m", "build", "--quiet", "--sdist", "--outdir", folder, ROOT]
        run(*build, ICOSIAN_SKIP_KERNELS="1")  # An sdist holds only their sources.
        (source,) = folder.glob("*.tar.gz")
    if kind == "wheel":  # From the sdist, so that a file which that lacks is missed.
        run(*pip, "wheel", "--no-deps", source)
        (source,) = folder.glob("*.whl")
    run(*pip, "install", source)
    run(newest, SMOKE_TEST)
    if kind == "wheel":
        print("The wheel, with the lowest versions:", flush=True)
        run(python, "-m", "venv", "--without-pip", "lowest")
        lowest = folder / "lowest/bin/python"
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", lowest]
        # On a new Python, the lowest are those that have wheels for it.
        choice = ["--resolution=lowest-direct", "--only-binary=:all:", "--all-extras"]
        run(*install, *choice, "--requirements", ROOT / "pyproject.toml")
        run(*install, "--no-deps", source)
        run(lowest, SMOKE_TEST, "--extras")


def copy_kernels(folder: Path) -> None:
    """From the wheel in this folder, into the checkout."""
    (path,) = folder.glob("*.whl")
    with ZipFile(path) as wheel:
        for name in wheel.namelist():
            if name.endswith(".so"):
                # To write over a kernel would crash any process that has it loaded.
                (ROOT / "src" / name).unlink(missing_ok=True)
                wheel.extract(name, ROOT / "src")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kinds", nargs="*")
parser.add_argument("--python", default=sys.executable)
parser.add_argument("--keep-kernels", action="store_true", help="copy the wheel's into src/")
given = parser.parse_args()
if unknown := set(given.kinds) - set(KINDS):
    parser.error(f"no such kind: {', '.join(unknown)}")
for kind in given.kinds or KINDS:
    with tempfile.TemporaryDirectory() as name:
        try_package(kind, given.python, Path(name))
        if kind == "wheel" and given.keep_kernels:
            copy_kernels(Path(name))
