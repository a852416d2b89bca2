"""Reads dates as people write them, and never guesses between day and month."""

import re
from datetime import UTC, datetime, timedelta
from typing import Literal

from zero_memory.errors import InvalidInputError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})(?!\d)")
_AGO = re.compile(r"(\d{1,4}) ?([hdwy])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}
_LONGEST = 80


class AmbiguousDateError(ValueError):
    pass


class _UnknownZoneError(ValueError):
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
    except (AmbiguousDateError, _UnknownZoneError):
        raise
    except (ValueError, ArithmeticError):
        raise ValueError(f"{text[:_LONGEST]!r} is not a date") from None


def evident_order(text: str) -> DateOrder | None:
    """The order that a date such as 25/12/2026 gives away."""
    if numeric := _NUMERIC.match(text.strip()):
        first, second = map(int, numeric.groups())
        return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else None
    return None


def _parse_prose(text: str, order: DateOrder | None) -> datetime:
    from zero_memory.text.date_words import PARSER, respelled

    if len(text) > _LONGEST:
        raise ValueError(text)
    plain = respelled(text)

    def read(day_first: bool, missing: int) -> datetime:
        default = datetime(missing, missing, missing, tzinfo=UTC)
        return PARSER.parse(plain, default=default, dayfirst=day_first, tzinfos=_zone_offset)

    # A part that the text lacks is taken from the default, so each reading has another default.
    month_first = read(day_first=False, missing=1)
    day_first = read(day_first=not plain[:4].isdigit(), missing=3)  # after a year comes the month
    if month_first == day_first:
        return month_first
    if month_first != read(day_first=False, missing=3):
        raise ValueError(text)
    if order is None:
        raise AmbiguousDateError(f"{text!r} may have the day or the month first")
    return day_first if order == "dmy" else month_first


def _zone_offset(zone: str | None, seconds: int | None) -> int:
    if zone and seconds is None:
        raise _UnknownZoneError(f"{zone} may be one of several time zones; write its offset")
    return seconds or 0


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
