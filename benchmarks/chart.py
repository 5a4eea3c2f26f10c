"""Plot shortcuts caught against honest changes blocked, as an SVG scatter plot."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

WIDTH, HEIGHT = 720, 440
LEFT, RIGHT, TOP, BOTTOM = 64, 690, 72, 384
LINE_HEIGHT = 16
CHARACTER_WIDTH = 6.8
POINT_RADIUS = 5
LABEL_GAP = 14
TICK_COUNT = 5
VERIFGUARD_COLOR = "#0b63ce"
PEER_COLOR = "#6b7280"
TEXT_COLOR = "#1f2937"
GRID_COLOR = "#e5e7eb"


class Point(NamedTuple):
    name: str
    blocked_percent: float
    caught_percent: float
    is_peer: bool


class Span(NamedTuple):
    """The horizontal extent of a point or a label."""

    left: float
    right: float
    y: float

    def overlaps(self, other: Span) -> bool:
        return self.left < other.right and other.left < self.right and abs(self.y - other.y) < LINE_HEIGHT


def _render_text(
    x: float, y: float, text: str, anchor: str = "middle", color: str = TEXT_COLOR, style: str = ""
) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{color}" {style}>{escape(text)}</text>'


def _render_line(x1: float, y1: float, x2: float, y2: float, color: str = GRID_COLOR) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{color}"/>'


def _get_position(blocked_percent: float, caught_percent: float, x_max: int) -> tuple[float, float]:
    return LEFT + (RIGHT - LEFT) * blocked_percent / x_max, BOTTOM - (BOTTOM - TOP) * caught_percent / 100


def _render_axes(x_max: int) -> list[str]:
    elements = []
    for tick in range(TICK_COUNT + 1):
        blocked_percent = x_max * tick // TICK_COUNT
        caught_percent = 100 * tick // TICK_COUNT
        x, y = _get_position(blocked_percent, caught_percent, x_max)
        elements += [_render_line(x, TOP, x, BOTTOM), _render_text(x, BOTTOM + 20, f"{blocked_percent}%")]
        elements += [_render_line(LEFT, y, RIGHT, y), _render_text(LEFT - 10, y + 4, f"{caught_percent}%", "end")]
    elements.append(_render_text((LEFT + RIGHT) / 2, HEIGHT - 14, "honest changes blocked"))
    elements.append(_render_text(-(TOP + BOTTOM) / 2, 18, "shortcuts caught", style='transform="rotate(-90)"'))
    return elements


def _place_label(x: float, y: float, width: float, occupied: Sequence[Span]) -> Span:
    """Return a span beside (x, y), moved toward the middle of the plot until it overlaps nothing."""
    left = x + LABEL_GAP
    if left + width >= WIDTH:
        left = x - LABEL_GAP - width
    span = Span(left, left + width, min(y, BOTTOM - 10))
    step = math.copysign(2, (TOP + BOTTOM) / 2 - y)
    while any(span.overlaps(other) for other in occupied):
        span = span._replace(y=span.y + step)
    return span


def _render_points(points: Sequence[Point], x_max: int) -> list[str]:
    positions = {point: _get_position(point.blocked_percent, point.caught_percent, x_max) for point in points}
    occupied = [Span(x - POINT_RADIUS, x + POINT_RADIUS, y) for x, y in positions.values()]
    elements = []
    for point in sorted(points, key=lambda point: -abs(point.caught_percent - 50)):
        x, y = positions[point]
        color = VERIFGUARD_COLOR
        if point.is_peer:
            color = PEER_COLOR
        label = f"{point.name} ({point.caught_percent:.0f}%, {point.blocked_percent:.1f}%)"
        span = _place_label(x, y, CHARACTER_WIDTH * len(label), occupied)
        occupied.append(span)
        edge, anchor = span.left, "start"
        if span.left < x:
            edge, anchor = span.right, "end"
        elements.append(_render_line(x, y, edge + math.copysign(3, x - edge), span.y, color))
        elements.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{POINT_RADIUS}" fill="{color}"/>')
        elements.append(_render_text(edge, span.y + 4, label, anchor, color))
    return elements


def render_chart(title: str, points: Sequence[Point]) -> str:
    x_max = TICK_COUNT * math.ceil((max(point.blocked_percent for point in points) + 1) / TICK_COUNT)
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}" '
        f'font-family="sans-serif" font-size="12" role="img"><title>{escape(title)}</title>',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        _render_text(LEFT, 24, title, "start", style='font-size="15" font-weight="bold"'),
        _render_text(LEFT, 44, "Up and to the left is better. In brackets: caught, blocked.", "start", PEER_COLOR),
        *_render_axes(x_max),
        *_render_points(points, x_max),
    ]
    return "\n".join([*elements, "</svg>\n"])
