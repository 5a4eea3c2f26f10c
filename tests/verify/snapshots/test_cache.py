import os

import pytest

from tests.helpers.repository import Repo
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.verify.snapshots import cache


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def create_entry(origin, repo, byte_count=0):
    origin.mkdir(exist_ok=True)
    with cache.acquire_entry(str(origin), Git(repo.path)) as entry:
        entry.byte_count = byte_count
    return entry.directory


def test_concurrent_runs_get_separate_entries(repo):
    git = Git(repo.path)
    with cache.acquire_entry(str(repo.path), git) as first, cache.acquire_entry(str(repo.path), git) as second:
        assert first.directory != second.directory
        assert cache.remove_repository_entries(git) == 0
    assert create_entry(repo.path, repo) == first.directory


def test_least_recently_used_entry_is_evicted_past_the_size_limit(repo, tmp_path):
    entries = [create_entry(tmp_path / name, repo, cache.MAX_CACHE_BYTES // 2) for name in "abc"]
    cache.evict_entries()
    assert list(map(os.path.exists, entries)) == [False, True, True]


def test_entry_of_a_deleted_directory_is_evicted(repo, tmp_path):
    entry = create_entry(tmp_path / "a", repo)
    (tmp_path / "a").rmdir()
    cache.evict_entries()
    assert not os.path.exists(entry)


def test_only_the_entries_of_one_repository_are_removed(repo, tmp_path):
    other_repo = Repo.create(tmp_path / "other")
    entries = [create_entry(repo.path, repo), create_entry(other_repo.path, other_repo)]
    assert cache.remove_repository_entries(Git(repo.path)) == 1
    assert list(map(os.path.exists, entries)) == [False, True]


def test_cache_that_others_can_write_is_refused(repo):
    os.makedirs(cache.get_cache_root())
    os.chmod(cache.get_cache_root(), 0o777)
    with pytest.raises(Fault, match="not a private directory"):
        create_entry(repo.path, repo)
