"""Outcomes over time, as stacked bars."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

WIDTH, HEIGHT = 280, 96
_FEWEST_MONTHS, _MOST_MONTHS, _MOST_YEARS = 6, 24, 12
_BAR_SHARE = 0.72


class Slice(NamedTuple):
    outcome: str
    cases: int
    y: float
    height: float


class Bar(NamedTuple):
    period: str
    x: float
    slices: list[Slice]


class Chart(NamedTuple):
    unit: str
    bars: list[Bar]
    bar_width: float
    tallest: int
    totals: list[tuple[str, int]]
    width: int = WIDTH
    height: int = HEIGHT


def outcome_chart(by_month: Mapping[str, Mapping[str, int]]) -> Chart | None:
    if not by_month:
        return None
    unit, periods = _periods(min(by_month), max(by_month))
    counts = {period: Counter[str]() for period in periods}
    for month, outcomes in by_month.items():
        counts.get(month[: len(periods[0])], Counter()).update(outcomes)
    totals = sum(counts.values(), Counter[str]()).most_common()
    tallest, step = max(count.total() for count in counts.values()), WIDTH / len(periods)
    bars = []
    for index, (period, count) in enumerate(counts.items()):
        slices, top = [], float(HEIGHT)
        for outcome in (outcome for outcome, _ in totals if count[outcome]):
            height = count[outcome] * HEIGHT / tallest
            top -= height
            slices.append(Slice(outcome, count[outcome], round(top, 2), round(height, 2)))
        bars.append(Bar(period, round((index + (1 - _BAR_SHARE) / 2) * step, 2), slices))
    return Chart(unit, bars, round(step * _BAR_SHARE, 2), tallest, totals)


def _periods(first: str, last: str) -> tuple[str, list[str]]:
    """Every month up to the last, those with no case too; for a long history, every year."""
    start, end = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in (first, last))
    if end - start >= _MOST_MONTHS:
        years = range(start // 12, end // 12 + 1)[-_MOST_YEARS:]
        return "year", [f"{year:04}" for year in years]
    months = range(min(start, end - _FEWEST_MONTHS + 1), end + 1)
    return "month", [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
