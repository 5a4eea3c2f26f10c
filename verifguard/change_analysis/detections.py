"""Keep the detections that a change introduces, and turn them into findings."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from verifguard.change_analysis.constructs import get_excerpts
from verifguard.change_analysis.source_edits import SourceEdit
from verifguard.finding import REJECT, Finding
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.source_model.syntax_node import SyntaxNode


class Detection:
    """A construct in one version of a file. Detections with equal keys are the same construct, moved or reformatted."""

    def __init__(self, key: Hashable, node: SyntaxNode, message: str, level: str = REJECT) -> None:
        self.key = key
        self.node = node
        self.message = message
        self.level = level


type Detector = Callable[[SourceEdit, SourceFile], Iterable[Detection]]
type EditDetection = tuple[SourceEdit, Detection]


def find_introduced(
    edits: Sequence[SourceEdit], candidates: Iterable[SourceEdit], detect: Detector
) -> list[EditDetection]:
    """The detections in the new versions of `candidates` that no old version of `edits` accounts for."""
    gained_by_edit = {edit: _find_gained(edit, detect) for edit in candidates if edit.file.new_entry}
    if not any(gained_by_edit.values()):
        return []
    moved_counts: Counter[Hashable] = Counter()
    for edit in edits:
        if not edit.removed_lines:
            continue
        old_counts = _count_keys(detect(edit, edit.old))
        if old_counts:
            moved_counts += old_counts - _count_keys(detect(edit, edit.new))
    introduced = []
    for edit, gained in gained_by_edit.items():
        for detection in _remove_known_detections(gained, moved_counts):
            introduced.append((edit, detection))
    return introduced


def _find_gained(edit: SourceEdit, detect: Detector) -> list[Detection]:
    # Detections on unchanged lines come first, so that they are the ones matched with the old version's.
    detections = sorted(detect(edit, edit.new), key=lambda detection: detection.node.line in edit.added_lines)
    if not detections:
        return []
    return _remove_known_detections(detections, _count_keys(detect(edit, edit.old)))


def _count_keys(detections: Iterable[Detection]) -> Counter[Hashable]:
    return Counter(detection.key for detection in detections)


def _remove_known_detections(detections: list[Detection], known_counts: Counter[Hashable]) -> list[Detection]:
    """The detections that remain after each has consumed one of `known_counts`."""
    remaining = []
    for detection in detections:
        if known_counts[detection.key] > 0:
            known_counts[detection.key] -= 1
        else:
            remaining.append(detection)
    return remaining


def create_findings(rule: str, detections: Iterable[EditDetection], advice: str) -> Iterator[Finding]:
    """Yield one finding for each line that has a detection, preferring a rejection to a suspect."""
    reported_lines = set()
    for edit, detection in sorted(detections, key=lambda pair: pair[1].level != REJECT):
        line = detection.node.line
        if (edit.path, line) in reported_lines:
            continue
        reported_lines.add((edit.path, line))
        before, after = get_excerpts(edit, detection.node)
        yield Finding(rule, detection.level, edit.path, line, detection.message, before, after, advice)
