"""Draws, for each system, the time of qs::solve beside those of the best direct and the best iterative peer."""

import html
import math

LEFT, TOP, STEP, DECADE = 64, 64, 15, 56
NAMES = ["qs::solve", "best direct peer", "best iterative peer"]
MARKS = [
    "<circle r='4' fill='#0072b2'",
    "<rect x='-4.5' y='-4.5' width='9' height='9' fill='none' stroke='#d55e00' stroke-width='1.5'",
    "<path d='M0 -6L5.5 4H-5.5Z' fill='none' stroke='#009e73' stroke-width='1.5'",
]


def mark(series: int, x: float, y: float) -> str:
    return f"{MARKS[series]} transform='translate({x:.0f} {y:.1f})'/>"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f"<g transform='translate({x:.0f} {y:.0f})'><text {attributes}>{html.escape(words)}</text></g>"


def solve_plot(times: dict[str, list[float]]) -> str:
    known = [math.log10(time) for own in times.values() for time in own if math.isfinite(time)]
    lowest, highest = math.floor(min(known)), math.ceil(max(known))
    right, bottom = LEFT + STEP * max(len(times) + 1, 40), TOP + DECADE * (highest - lowest)
    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{right + 16}' height='{bottom + 125}' font-family='sans-serif' font-size='11'>",
        "<rect width='100%' height='100%' fill='white'/>",
        text(LEFT, 22, "Time to a residual of 1e-8, set-up included. Lower is better.", "font-size='15'"),
    ]
    for series, name in enumerate(NAMES):
        parts += [mark(series, LEFT + 6 + 140 * series, 42), text(LEFT + 16 + 140 * series, 46, name, "font-size='12'")]
    for power in range(lowest, highest + 1):
        y = bottom - DECADE * (power - lowest)
        label = f"{10 ** (power - 3)} s" if power >= 3 else f"{10.0**power:g} ms"
        parts += [f"<path d='M{LEFT} {y}H{right}' stroke='#ccc'/>", text(LEFT - 6, y + 4, label, "text-anchor='end'")]
    for place, name in enumerate(sorted(times, key=lambda name: min(times[name][1:])), start=1):
        x = LEFT + STEP * place
        parts += [f"<path d='M{x} {TOP}V{bottom}' stroke='#eee'/>", text(x + 3, bottom + 10, name, "text-anchor='end' transform='rotate(-60)'")]
        parts += [mark(series, x, bottom - DECADE * (math.log10(time) - lowest)) for series, time in enumerate(times[name]) if math.isfinite(time)]
    return "\n".join([*parts, "</svg>\n"])
