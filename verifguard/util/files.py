"""Read and write small files whole: caches, stamps, approvals, hooks and settings."""

import os


def write_atomically(path: str | os.PathLike[str], text: str, mode: int | None = None) -> None:
    """Write all of `text` to `path` or leave the file unchanged, even if the process is killed or the disk is full."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary_path = f"{path}.{os.getpid()}.tmp"
    try:
        with open(temporary_path, "w", encoding="utf-8", errors="surrogateescape") as file:
            if mode is not None:
                os.chmod(temporary_path, mode)
            file.write(text)
        os.replace(temporary_path, path)
    finally:
        if os.path.exists(temporary_path):
            os.unlink(temporary_path)


def write_private(path: str | os.PathLike[str], text: str) -> None:
    """Write a state file that only the current user can read."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    write_atomically(path, text, mode=0o600)


def read_optional(path: str) -> str | None:
    """Return the text of `path`, or None if the file does not exist."""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except FileNotFoundError:
        return None


def list_directory(directory: str) -> list[str]:
    """Return the sorted paths of the entries of `directory`, or an empty list if it does not exist."""
    if not os.path.isdir(directory):
        return []
    return [os.path.join(directory, name) for name in sorted(os.listdir(directory))]


def get_cache_directory() -> str:
    """Return verifguard's per-user cache directory."""
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache_home, "verifguard")
