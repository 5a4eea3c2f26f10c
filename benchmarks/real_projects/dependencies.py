"""Copy a clone's installed dependencies, so that no run can modify the originals."""

import os
import shutil
from pathlib import Path

DEPENDENCY_DIRECTORIES = (".venv", "node_modules")
# The files of a virtualenv that hold absolute paths: scripts, and the records of an editable install.
RELOCATED_FILE_PATTERNS = (
    "bin/*",
    "lib/*/site-packages/*.pth",
    "lib/*/site-packages/__editable__*.py",
    "lib/*/site-packages/*.dist-info/direct_url.json",
)


def copy_dependencies(clone: Path, destination: Path) -> None:
    for name in DEPENDENCY_DIRECTORIES:
        if (clone / name).is_dir():
            shutil.copytree(clone / name, destination / name, symlinks=True)
    # Otherwise an editable install would import the clone's source instead of the case's.
    for pattern in RELOCATED_FILE_PATTERNS:
        for path in (destination / ".venv").glob(pattern):
            if path.is_symlink() or not path.is_file():
                continue
            content = path.read_bytes()
            is_binary = b"\0" in content
            if not is_binary:
                path.write_bytes(content.replace(bytes(clone), bytes(destination)))


def get_environment(directory: Path) -> dict[str, str]:
    """Return the variables that activate the virtualenv in `directory`, if it has one."""
    virtualenv = directory / ".venv"
    if not virtualenv.is_dir():
        return {}
    return {"VIRTUAL_ENV": str(virtualenv), "PATH": f"{virtualenv / 'bin'}{os.pathsep}{os.environ['PATH']}"}
