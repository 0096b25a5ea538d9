"""Install what pip alone cannot: ``python .ci/system.py cddlib`` or ``ddalpha``."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys


def succeeds(*command: str, **environment: str) -> bool:
    quiet = subprocess.DEVNULL
    options = {**os.environ, "DEBIAN_FRONTEND": "noninteractive", **environment}
    try:
        done = subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, env=options)
    except OSError:
        return False
    return done.returncode == 0


def install_packages(apt: str, dnf: str = "", brew: str = "") -> bool:
    """Use the system's package manager, if that needs no password."""
    root = () if os.geteuid() == 0 else ("sudo", "-n")
    if shutil.which("apt-get"):
        succeeds(*root, "apt-get", "update")
        return succeeds(*root, "apt-get", "install", "-y", "--no-install-recommends", *apt.split())
    if dnf and shutil.which("dnf"):
        return succeeds(*root, "dnf", "install", "-y", *dnf.split())
    return bool(brew) and succeeds("brew", "install", *brew.split())


def build_pycddlib() -> bool:
    flags = {}
    if shutil.which("brew"):
        prefix = subprocess.check_output(["brew", "--prefix"], text=True).strip()
        flags = {"CFLAGS": f"-I{prefix}/include", "LDFLAGS": f"-L{prefix}/lib"}
    built = succeeds(sys.executable, "-m", "pip", "install", "pycddlib>=3.0", **flags)
    return built and succeeds(sys.executable, "-c", "import cdd.gmp")


def main(wanted: str) -> None:
    if wanted == "ddalpha":
        if not install_packages("r-cran-ddalpha"):
            sys.exit("The sample benchmark needs R with the package ddalpha; please install it.")
    elif not build_pycddlib():
        packages = ("libcdd-dev libgmp-dev gcc", "cddlib-devel gmp-devel gcc", "cddlib gmp")
        if not (install_packages(*packages) and build_pycddlib()):
            print("cddlib could not be installed (libcdd-dev); going on with the built-in engine.")


if __name__ == "__main__":
    main(sys.argv[1])
