from itertools import combinations
from xml.etree import ElementTree

from benchmarks.chart import LINE_HEIGHT, Point, render_chart


def test_labels_of_coinciding_points_do_not_overlap():
    points = [Point(f"tool <{index}>", 1.0, 100.0, is_peer=False) for index in range(3)]
    svg = ElementTree.fromstring(render_chart("title", points))
    label_positions = [float(text.get("y")) for text in svg.findall("{*}text") if text.text.startswith("tool <")]
    assert len(label_positions) == len(svg.findall("{*}circle")) == 3
    assert all(abs(first - second) >= LINE_HEIGHT for first, second in combinations(label_positions, 2))
