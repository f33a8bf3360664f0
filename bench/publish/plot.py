"""Draws the plots of qs::solve beside its peers."""

import html
import math

LEFT, TOP, STEP, DECADE = 64, 64, 15, 56
NAMES = ["qs::solve", "best direct peer", "best iterative peer"]
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
MARKS = [
    "<circle r='4' fill='#0072b2'",
    "<rect x='-4.5' y='-4.5' width='9' height='9' fill='none' stroke='#d55e00' stroke-width='1.5'",
    "<path d='M0 -6L5.5 4H-5.5Z' fill='none' stroke='#009e73' stroke-width='1.5'",
]


def mark(series: int, x: float, y: float) -> str:
    return f"{MARKS[series]} transform='translate({x:.0f} {y:.1f})'/>"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f"<g transform='translate({x:.0f} {y:.0f})'><text {attributes}>{html.escape(words)}</text></g>"


def page(width: int, height: int, title: str) -> list[str]:
    return [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='11'>",
        "<rect width='100%' height='100%' fill='white'/>",
        text(LEFT, 22, title, "font-size='15'"),
    ]


def family_plot(sides: list[int], ratios: dict[str, list[float]]) -> str:
    """One line for each kind of problem. Both axes are logarithmic."""
    lowest = math.floor(math.log2(min(min(own) for own in ratios.values())))
    highest = math.ceil(math.log2(max(max(own) for own in ratios.values())))
    right, bottom = LEFT + 480, 44 + 80 * (highest - lowest)
    places = [LEFT + (right - LEFT) * math.log(side / sides[0]) / math.log(sides[-1] / sides[0]) for side in sides]
    parts = page(right + 100, bottom + 44, "Speed of qs::solve over the best peer. Higher is better.")
    for power in range(lowest, highest + 1):
        y = bottom - 80 * (power - lowest)
        parts += [f"<path d='M{LEFT} {y}H{right}' stroke='{'#ccc' if power else 'black'}'/>", text(LEFT - 6, y + 4, f"{2.0**power:g}", "text-anchor='end'")]
    parts += [text(x, bottom + 16, str(side), "text-anchor='middle'") for x, side in zip(places, sides)]
    parts.append(text((LEFT + right) / 2, bottom + 34, "points along a side of the grid", "text-anchor='middle'"))
    for series, (kind, own) in enumerate(ratios.items()):
        points = " ".join(f"{x:.0f},{bottom - 80 * (math.log2(ratio) - lowest):.1f}" for x, ratio in zip(places, own))
        parts.append(f"<polyline points='{points}' fill='none' stroke='{COLOURS[series]}' stroke-width='2'/>")
        parts.append(text(right + 12, 48 + 18 * series, kind, f"font-size='12' fill='{COLOURS[series]}'"))
    return "\n".join([*parts, "</svg>\n"])


def solve_plot(times: dict[str, list[float]]) -> str:
    """For each system, the time of qs::solve beside those of the best direct and the best iterative peer."""
    known = [math.log10(time) for own in times.values() for time in own if math.isfinite(time)]
    lowest, highest = math.floor(min(known)), math.ceil(max(known))
    right, bottom = LEFT + STEP * max(len(times) + 1, 40), TOP + DECADE * (highest - lowest)
    parts = page(right + 16, bottom + 125, "Time to a residual of 1e-8, set-up included. Lower is better.")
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
