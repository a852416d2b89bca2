"""Dates are read as they were meant, or named as doubtful."""

import pytest

from zero_memory.text import dates


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("3 February 2026", "2026-02-03"),
        ("Feb. 3rd, 2026", "2026-02-03"),
        ("2026/03/04", "2026-03-04"),
        ("25.12.2026", "2026-12-25"),
        ("12/25/26", "2026-12-25"),
        ("04/04/2026", "2026-04-04"),
        ("5. März 2026", "2026-03-05"),
        ("17 de abril de 2026", "2026-04-17"),
        ("03/Apr/04 12:10 AM", "2004-04-03T00:10:00Z"),
        ("17/abr/26 9:10 p. m.", "2026-04-17T21:10:00Z"),
        ("07/févr./26 21:10", "2026-02-07T21:10:00Z"),
        ("07/juil./26 9:10 PM", "2026-07-07T21:10:00Z"),
        ("07/ноя/26 9:10 ПП", "2026-11-07T21:10:00Z"),
        ("07/十一月/26 9:10 下午", "2026-11-07T21:10:00Z"),
        ("07/4月/26 午後9:10", "2026-04-07T21:10:00Z"),
        ("07/12월/26 오전 9:10", "2026-12-07T09:10:00Z"),
        ("Tue Mar 03 2026 09:00:00 GMT+0700 (Indochina Time)", "2026-03-03T02:00:00Z"),
        ("2026-03-04 09:00:00 UTC", "2026-03-04T09:00:00Z"),
    ],
)
def test_a_date_is_read(text, meant):
    assert dates.tidy(text) == meant


@pytest.mark.parametrize(
    "text",
    ["17/marras/26", "17/marraskuuta/26 9:10", "3 decks 2026", "May 2026", "3 May", "17/13月/26"],
)
def test_what_only_looks_like_a_date_is_refused(text):
    with pytest.raises(ValueError, match="is not a date"):
        dates.tidy(text)


@pytest.mark.parametrize("text", ["03/04/2026", "3.4.26", "03 04 2026", "Fri 03/04/2026"])
def test_the_order_of_day_and_month_is_never_guessed(text):
    with pytest.raises(dates.AmbiguousDateError):
        dates.tidy(text)
    assert (dates.tidy(text, "dmy"), dates.tidy(text, "mdy")) == ("2026-04-03", "2026-03-04")


def test_a_zone_without_an_offset_is_named():
    with pytest.raises(ValueError, match="CST may be"):
        dates.tidy("3 May 2026 9:00 CST")
