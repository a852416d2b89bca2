"""Reads dates as people write them, and never guesses between day and month."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

from zero_memory.errors import InvalidInputError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})(?!\d)")
_AGO = re.compile(r"(\d{1,4}) ?([hdwy])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}
_LONGEST = 80
# How each month's name starts, in the languages in which Jira writes dates.
_MONTH_STARTS = (
    "jan jän ene gen sty янв oca 一月",
    "feb fev fév lut фев şub 二月",
    "mar mär mrz mrt maa мар 三月",
    "apr abr avr kwi апр nis 四月",
    "may mai mag mei maj май мая 五月",
    "jun juin giu cze июн haz 六月",
    "jul juil lug lip июл tem 七月",
    "aug ago aoû aou sie авг ağu 八月",
    "sep set wrz сен eyl 九月",
    "oct okt out ott paź окт eki 十月",
    "nov lis ноя kas 十一月",
    "dec dez déc dic gru дек ara 十二月",
)
_NAMED_MONTH = (
    r"(\d{1,2})(?:[./ -]{1,2}| de )([^\W\d_]{2,12}|\d{1,2}[月월])(?:[./ -]{1,2}| de )(\d{4}|\d\d)"
    r"(?:,? +(\D{0,3}?) ?(\d{1,2}):(\d\d)(?::(\d\d))? ?(\D{0,6}))?"
)
_HALVES = {
    **dict.fromkeys(("am", "vorm", "上午", "午前", "오전", "дп"), 0),
    **dict.fromkeys(("pm", "nachm", "下午", "午後", "오후", "пп"), 12),
}


class AmbiguousDateError(ValueError):
    pass


def now() -> str:
    return stamp(datetime.now(UTC), "milliseconds")


def stamp(moment: datetime, precision: str = "seconds") -> str:
    return moment.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def is_iso(text: str) -> bool:
    try:
        return 1 < datetime.fromisoformat(text).year < 9999
    except ValueError:
        return False


def tidy(text: str, order: DateOrder | None = None) -> str:
    """The date in ISO form, with its time if it has one. Raises ValueError with the cause."""
    moment = parse(text, order)
    if ":" not in text:
        return moment.date().isoformat()
    has_fraction = re.search(r"\.\d", text.rpartition(":")[2])
    return stamp(moment, "milliseconds" if has_fraction else "seconds")


def parse(text: str, order: DateOrder | None = None) -> datetime:
    """A moment in UTC, which is also assumed where the text names no zone."""
    text = text.strip()
    try:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _parse_prose(text, order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except AmbiguousDateError:
        raise
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:_LONGEST]!r} is not a date") from None


def evident_order(text: str) -> DateOrder | None:
    """The order that a date such as 25/12/2026 gives away."""
    if numeric := _NUMERIC.match(text.strip()):
        first, second = map(int, numeric.groups())
        return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else None
    return None


def _with_named_month(text: str) -> datetime | None:
    """Jira's 17/abr/26 9:10 PM, and 5. März 2026. dateutil knows only English, and is slow."""
    if not (found := re.fullmatch(_NAMED_MONTH, text)):
        return None
    day, name, year, before, hour, minute, second, after = found.groups("")
    half = re.sub(r"[. ]", "", before + after)
    if not (month := _month(name)) or (half and half not in _HALVES):
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    hours = int(hour) % 12 + _HALVES[half] if half and int(hour) <= 12 else int(hour or 0)
    clock = (hours, int(minute or 0), int(second or 0))
    return datetime(century + int(year), month, int(day), *clock, tzinfo=UTC)


@lru_cache(maxsize=256)
def _month(name: str) -> int | None:
    if name[0].isdigit():
        return int(name[:-1])
    months = enumerate(_MONTH_STARTS, 1)
    return next((n for n, starts in months if name.startswith(tuple(starts.split()))), None)


def _parse_prose(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError(text)
    if moment := _with_named_month(" ".join(normalize("NFKC", text).lower().split())):
        return moment
    from dateutil import parser

    # JavaScript's "GMT+0700 (Indochina Time)" is east of Greenwich; dateutil would turn it round.
    text = re.sub(r"(?:GMT|UTC)([+-]\d[\d:]*)(?: \(.*\))?$", r"\1", text)
    day_first = False
    if numeric := _NUMERIC.match(text):
        order = evident_order(text) or order
        if order is None and int(numeric[1]) != int(numeric[2]) and int(numeric[1]) <= 12:
            raise AmbiguousDateError(f"{text!r} may have the day or the month first")
        day_first = order == "dmy"
    # A part that is missing would be taken from the default, so two defaults must agree.
    first, second = (
        parser.parse(
            text,
            default=datetime(number, number, number, tzinfo=UTC),
            dayfirst=day_first,
            tzinfos=lambda _name, offset: offset or 0,
        )
        for number in (1, 3)
    )
    if first != second:
        raise ValueError(text)
    return first


def bound(text: str, *, end: bool = False) -> float:
    """A filter's limit, from a date or an age such as `30d`. A day as `end` counts whole."""
    if ago := _AGO.fullmatch(text.strip()):
        return datetime.now(UTC).timestamp() - int(ago[1]) * _HOURS[ago[2]] * 3600
    try:
        seconds = parse(text).timestamp()
    except ValueError as error:
        raise InvalidInputError(f"{error}. Write YYYY-MM-DD, or an age such as 30d.") from None
    if ":" in text:
        return seconds
    # A day is the user's own, and records that only name a day count from midnight UTC.
    ahead = datetime.now(UTC).astimezone().utcoffset() or timedelta()
    midnights = (seconds, seconds - ahead.total_seconds())
    rest_of_day = timedelta(days=1, milliseconds=-1).total_seconds()
    return max(midnights) + rest_of_day if end else min(midnights)
