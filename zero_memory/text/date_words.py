"""Gives dateutil the months of Jira's languages. A name matches whole, or not at all."""

import re
from typing import Any
from unicodedata import normalize

from dateutil import parser

# Chinese, Dutch, French, German, Italian, Polish, Portuguese, Russian and Spanish.
_MONTHS = (
    "一月 januari janv janvier januar jän gen gennaio sty stycznia janeiro янв января ene enero",
    "二月 februari févr février februar febbraio lut lutego fev fevereiro фев февр февраля febrero",
    "三月 mrt maart mars mär mrz märz marzo marca março мар марта",
    "四月 avr avril aprile kwi kwietnia abr abril апр апреля",
    "五月 mei mai mag maggio maj maja maio май мая mayo",
    "六月 juni juin giu giugno cze czerwca junho июн июня junio",
    "七月 juli juil juillet lug luglio lip lipca julho июл июля julio",
    "八月 augustus août ago agosto sie sierpnia авг августа",
    "九月 septembre set settembre wrz września setembro сен сент сентября septiembre",
    "十月 okt oktober octobre ott ottobre paź października out outubro окт октября octubre",
    "十一月 novembre lis listopada novembro ноя нояб ноября noviembre",
    "十二月 déc décembre dez dezember dic dicembre gru grudnia dezembro дек декабря diciembre",
)
_AM = ("am", "a", "vorm", "дп", "上午", "午前", "오전")
_PM = ("pm", "p", "nachm", "пп", "下午", "午後", "오후")


class _Words(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de"]  # noqa: RUF012
    AMPM: Any = [_AM, _PM]  # noqa: RUF012
    MONTHS: Any = [  # noqa: RUF012
        (*english, *others.split())
        for english, others in zip(parser.parserinfo.MONTHS, _MONTHS, strict=True)
    ]


PARSER = parser.parser(_Words())
# What dateutil would refuse or misread, each with the spelling that it reads.
_RESPELLINGS = (
    (r"(?:GMT|UTC)([+-]\d[\d:]*)(?: \(.*\))?$", r"\1"),  # JavaScript's GMT+0700 (Indochina Time)
    (r"(?<=[^\W\d])\.", ""),  # févr.
    (r"\b([ap]) m\b", r"\1m"),  # p. m.
    (r"([上下]午|午[前後]|오[전후]) ?([\d:]+)", r"\2 \1"),  # the half of the day before the time
)


def respelled(text: str) -> str:
    text = normalize("NFKC", text)
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text)
    if numbered := re.search(r"(?<=/)(0?[1-9]|1[0-2])[月월]", text):
        text = text.replace(numbered[0], _Words.MONTHS[int(numbered[1]) - 1][0])
    return text
