"""Install each kind of package into a clean environment outside the checkout, and try it there.

Name some of `wheel`, `sdist` and `git`, or none for all. The Python is the one that runs this, or
that of `--python`. `git` installs the last commit, and not the files as they stand.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def try_package(kind: str, python: str, folder: Path) -> None:
    def run(*arguments: object) -> None:
        subprocess.run(list(map(str, arguments)), cwd=folder, check=True)

    run(python, "-m", "venv", "env")
    pip = [folder / "env/bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    source: object = f"git+{ROOT.as_uri()}"
    if kind != "git":
        run(sys.executable, "-m", "build", "--quiet", "--sdist", "--outdir", folder, ROOT)
        (source,) = folder.glob("*.tar.gz")
    if kind == "wheel":  # From the sdist, so that a file which that lacks is missed.
        run(*pip, "wheel", "--no-deps", source)
        (source,) = folder.glob("*.whl")
    run(*pip, "install", source)
    run(pip[0], ROOT / ".ci/smoke.py")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kinds", nargs="*")
parser.add_argument("--python", default=sys.executable)
given = parser.parse_args()
if unknown := set(given.kinds) - {"wheel", "sdist", "git"}:
    parser.error(f"no such kind: {', '.join(unknown)}")
for kind in given.kinds or ["wheel", "sdist", "git"]:
    with tempfile.TemporaryDirectory() as name:
        print(f"The {kind}:", flush=True)
        try_package(kind, given.python, Path(name))
