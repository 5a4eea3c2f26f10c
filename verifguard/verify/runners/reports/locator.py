"""Map a reported test to the file that defines it, and to the name that it has there."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from verifguard.languages import get_language
from verifguard.project.paths import get_unparsed_language
from verifguard.verify.results import TestResult
from verifguard.verify.runners.probes.channel import truncate_detail
from verifguard.verify.runners.reports.formats import ReportedTest

# `adds(int)[1]` from surefire, `Adds(a: 1)` from .NET, `testAdds with data set #0` from PHPUnit, or a plain name.
METHOD_NAME = re.compile(
    r"(?P<method>\w+)(?: ?\((?P<arguments>.*)\)|\{.*\})?(?:\[(?P<index>.*)\]| with data set (?P<data_set>.*))?",
    re.DOTALL,
)
NAME_SEPARATOR = re.compile(r"[.\\/$+]|::")


class TestLocator:
    def __init__(self, root: str, paths: Iterable[str]) -> None:
        """`paths` are the files of the snapshot at `root`."""
        self.root = root
        self.paths_by_stem: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            if get_language(path) or get_unparsed_language(path):
                self.paths_by_stem[posixpath.basename(path).partition(".")[0]].append(path)
        self.find_file = cache(self._find_file)

    def create_result(self, test: ReportedTest) -> TestResult:
        file = self.find_file(test.file.removeprefix(self.root + os.sep) or test.class_name)
        name = test.name.removeprefix(test.class_name + ".")
        title = name
        method = METHOD_NAME.fullmatch(name)
        if method:
            title = method["method"]
            case_id = method["index"] or method["data_set"] or method["arguments"]
            name = title
            if case_id:
                name = f"{title}[{case_id}]"
        short_class_name = test.class_name.rpartition(".")[2]
        # The same method name may occur in several classes of one file. A class's own failure has no name.
        if (method or not name or test.file) and short_class_name.replace("$", "").replace("+", "").isidentifier():
            name = f"{short_class_name}.{name}".rstrip(".")
        elif test.class_name not in (file, name):
            name = f"{test.class_name} {name}".strip()
        detail = truncate_detail(test.detail.replace(self.root + os.sep, ""))
        return TestResult(file, name or file, title, test.status, detail)

    def _find_file(self, reference: str) -> str:
        """Return the file that best matches `reference`, a path or a qualified class name, or else `reference`."""
        segments = NAME_SEPARATOR.split(reference)
        candidates = [path for segment in segments for path in self.paths_by_stem.get(segment, ())]
        if reference in candidates:
            return reference

        def rank_candidate(path: str) -> tuple[int, int]:
            stem = posixpath.basename(path).partition(".")[0]
            return len(set(segments).intersection(NAME_SEPARATOR.split(path))), segments.index(stem)

        return max(candidates, key=rank_candidate, default=reference)
