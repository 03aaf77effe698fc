"""Reward against steps, as SVG."""

import html
from collections.abc import Mapping, Sequence

from ._figures import mean

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 560, 40, 320
_COLOURS = ("#0072b2", "#d55e00")


def plot(title: str, curves: Mapping[str, Sequence[float | None]], fixed: float) -> str:
    """Draw each step's mean reward faintly, its running mean boldly, and the best fixed rule's as a dashed line."""
    steps = max(map(len, curves.values()))

    def x(step: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / steps, 1)

    def y(reward: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * reward, 1)

    def line(rewards: Sequence[float | None], look: str) -> str:
        points = " ".join(f"{x(step)},{y(reward)}" for step, reward in enumerate(rewards, 1) if reward is not None)
        return f'<polyline points="{points}" fill="none" {look}/>'

    parts = ['<rect width="100%" height="100%" fill="white"/>', _text(_LEFT, 22, title)]
    for level in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<path d="M{_LEFT} {y(level)}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_text(_LEFT - 8, y(level) + 4, f"{level:g}", 'text-anchor="end"'))
    for step in range(0, steps + 1, max(steps // 5, 1)):
        parts.append(_text(x(step), _BOTTOM + 18, str(step), 'text-anchor="middle"'))
    parts.append(_text(x(steps / 2), _BOTTOM + 38, "step", 'text-anchor="middle"'))
    parts.append(_text(-y(0.5), 16, "reward", 'text-anchor="middle" transform="rotate(-90)"'))
    parts.append(f'<path d="M{_LEFT} {y(fixed)}H{_RIGHT}" stroke="#555" stroke-dasharray="5 4"/>')
    parts.append(_text(_RIGHT + 10, _TOP + 44, "- - best fixed rule", 'fill="#555"'))
    reach = steps // 40
    for n, ((name, rewards), colour) in enumerate(zip(curves.items(), _COLOURS, strict=True)):
        running = [mean(rewards[max(i - reach, 0) : i + reach + 1]) for i in range(len(rewards))]
        parts.append(line(rewards, f'stroke="{colour}" opacity="0.2"'))
        parts.append(line(running, f'stroke="{colour}" stroke-width="2"'))
        parts.append(_text(_RIGHT + 10, _TOP + 4 + 20 * n, name, f'fill="{colour}"'))
    frame = 'xmlns="http://www.w3.org/2000/svg" width="700" height="370" font-family="sans-serif" font-size="13"'
    return "\n".join([f"<svg {frame}>", *parts, "</svg>\n"])


def _text(x: float, y: float, words: str, look: str = "") -> str:
    return f'<text x="{x}" y="{y}" {look}>{html.escape(words)}</text>'
