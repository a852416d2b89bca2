"""Finds decisions that cannot both hold, by reading each as a choice for a purpose. No I/O.

It reads English titles, and says nothing where their wording leaves room for both. Of the text, it
reads only an ADR's own word that it supersedes another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from zero_memory.index.analysis import Analyzer
from zero_memory.model.record import Record
from zero_memory.model.review import Suggestion
from zero_memory.text.markdown import one_line


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# A project takes one of each of these kinds, so no purpose need be named.
_EITHER_OR = (
    "npm yarn pnpm bun",
    "tabs spaces",
    "poetry pipenv pdm uv",
    "maven gradle",
    "snake_case camelcase pascalcase kebab-case",
    "monorepo polyrepo",
)
# Those of one kind compete for a purpose. Those of two kinds, as Docker and Terraform, share it.
_KINDS = (
    *_EITHER_OR,
    "postgresql mysql mariadb sqlite mongodb dynamodb cassandra redis memcached elasticsearch "
    "opensearch solr s3 gcs kafka rabbitmq sqs nats clickhouse bigquery snowflake",
    "json yaml toml xml csv protobuf avro msgpack parquet ini",
    "rest graphql grpc soap",
    "react vue angular svelte",
    "django flask fastapi express fastify rails",
    "pytest unittest jest vitest mocha",
    "playwright cypress selenium",
    "webpack vite rollup esbuild parcel",
    "requests httpx aiohttp axios fetch",
    "python go rust java kotlin typescript javascript ruby",
    "aws gcp azure heroku vercel netlify",
    "terraform pulumi cloudformation",
    "docker podman",
    "kubernetes ecs nomad",
    "bcrypt argon2 scrypt pbkdf2",
    "utc localtime",
    "uuid ulid integer",
    "cents decimal float",
)
_ALIASES = {"postgres": "postgresql", "mongo": "mongodb", "k8s": "kubernetes", "golang": "go"}

_LONGEST = 200
_MOST_COMPARED = 200
_WORD = re.compile(r"\w+(?:[.+/-]\w+)*[+#]*")
_LABEL = _pattern(r"^(?:(?:adr[- ]?)?\d+[.:] +|(?:decision|convention|preference): +)")
_REASON = _pattern(r",? (?:because|since|so that|so|in order to) .*|(?:[;:]| [-\u2014]) .*")
_DOUBT = _pattern(
    r"\?$|\b(?:if|unless|when|except|until|whether|consider|evaluate|may|might|try)\b"
)
_NO = _pattern(
    r"\b(?:never|no longer|(?:do|does|must|should|will|shall|can) ?not"
    r"|(?:do|does|must|should|wo|ca)n['\u2019]t|(?<=is )not|(?<=are )not)\b ?"
    r"|^(?:we )?(?:avoid|stop|ban|forbid|no) "
)
_LEAD = _pattern(
    r"^(?:from now on,? )?(?:we |i )?(?:will |must |should |now |always |decided to )*"
)
_REJECTED = _pattern(
    r",? (?:instead of|rather than|(?<=, )not) (?P<it>.+?)(?=,| (?:for|as|in|to) |$),?"
)
_PREFERRED = _pattern(
    r"^(?:prefer|choose|chose|pick) .+?(?P<all> over (?P<it>.+?))(?= for | as |$)"
)
_USE = (
    r"(?:use|using|adopt|choose|chose|pick|prefer|standardi[sz]e on|go with"
    r"|(?:switch|move|migrate)(?: from .+?)? to)"
)
_KEEP = r"(?:stor(?:e|ed|ing)|keep(?:ing)?|kept|put|saved?|persist(?:ed)?|held|lives?)"
_BY = r"(?:in|on|as|with|via|through|using|to)"
_SHAPES = tuple(
    map(
        _pattern,
        (
            rf"{_USE} (?P<choice>.+?)(?: (?P<link>for|as|to|in|on) (?P<purpose>.+))?",
            r"replace (?P<old>.+?) with (?P<choice>.+?)(?: (?P<link>for|as|in) (?P<purpose>.+))?",
            r"(?:move|migrate|switch) (?P<purpose>.+?)(?: from (?P<old>.+?))? to (?P<choice>.+)",
            r"(?P<purpose>.+?) (?:uses?|runs? on) (?P<choice>(?:(?! for ).)+)",
            rf"(?P<purpose>.+) (?P<link>{_BY}) (?P<choice>.+)",
            r"(?P<purpose>.+?) (?:is|are) (?P<choice>.+)",
            r"(?P<choice>\S+) (?P<link>for) (?P<purpose>.+)",
        ),
    )
)
_WITHDRAWAL = _pattern(
    r"(?:remove|drop|retire|abandon|(?:move|migrate|switch) (?:away from|off))"
    r"(?: (?:the )?use of)? (?P<it>(?:(?! (?:from|for|in|on|to) ).)+)"
)
# "The Bullet gem" is Bullet.
_SORT_OF_THING = _pattern(r"(?<=\w) (?:gem|library|package|framework|tool|pattern)$")
_SUPERSEDES = _pattern(
    r"(?:^|\b(?:this|it)(?: adr| decision| record)? )[*_ -]{0,6}super[sc]edes[*_: ]{1,6}"
    r"(?:\[[^\]]{0,200}\]\((?:\./)?(?:adr[-_]?)?|\[?(?:adr[-_ ]?#?)?)(\d{1,8})\b"
)
_IN_PART = _pattern(r"\b(?:part\w*|only|sections?|aspects?|portions?|regard\w*|where|for)\b|'s\b")
_ADR_SOURCE = _pattern(r"adr:(.*/)?(?:adr[-_]?)?(\d{1,8})[-_][^/]*")
_FILLER = _pattern(
    rf"a|an|the|our|all|any|every|always|we|is|are|be|must|should|will|of|for|storage|{_KEEP}"
    r"|use|using|everywhere|anymore|now|only"
)
_ADDS = _pattern(r"\b(?:also|too|as well|additionally|both|fallback)\b")
_QUANTITY = _pattern(
    r"\b(?:to|at|is|are|after|for|of|within|every|port|returns?|than|most|least) "
    r"(?P<amount>\d[\d,.]*)"
    r"(?: ?(?P<unit>%|ms|s|(?:second|minute|hour|day|week|month|year)s?|[kmg]i?b))?"
    r"(?![\w.])"
)
_SECONDS = {"ms": 0.001, "s": 1, "second": 1, "minute": 60, "hour": 3600, "day": 86400}
_SECONDS["week"] = 7 * _SECONDS["day"]
_OPPOSITES = {"disable": "enable", "exclude": "include", "disallow": "allow", "forbid": "allow"}

Terms = frozenset[str]


class _Claim(NamedTuple):
    """A choice that is made or ruled out."""

    is_for: bool
    choice: Terms
    purpose: Terms
    said: str
    """The choice, as it was written."""
    is_sole: bool = False
    """Its wording leaves no room for a second choice that is known only as a name."""
    is_ban: bool = False
    """It rules the choice out for every purpose."""
    is_adopted: bool = False
    """The choice is what the decision is about, and not only named in passing."""
    is_withdrawal: bool = False
    """It ends the use of the choice, whatever an earlier decision took it for."""


class _Decision(NamedTuple):
    record: Record
    is_for: bool
    words: tuple[str, ...]
    """Of its whole statement, without the negation."""
    claims: list[_Claim]
    setting: tuple[tuple[str, ...], object, str] | None
    """The statement without its one quantity, that quantity, and how it was written."""


class Contradictions:
    """Among the decisions of one project."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._stem = Analyzer().stem
        self._kinds = {self._term(name): kind for kind in _KINDS for name in kind.split()}
        self._records = _newest_first(records)
        self._decisions = list(filter(None, map(self._read, self._records)))
        self.crowded: set[int] = set()
        """The decisions that had too many like them to be compared with all."""

    def find(self) -> list[Suggestion]:
        """The newer of two is taken to hold, and an older one is offered once."""
        alike = defaultdict(list)
        for number, decision in enumerate(self._decisions):
            for key in set(self._keys(decision)):
                alike[decision.record.scope, key].append(number)
        pairs = set[tuple[int, int]]()
        for numbers in alike.values():
            pairs.update(combinations(numbers[:_MOST_COMPARED], 2))
            self.crowded.update(numbers[_MOST_COMPARED:])
        found = {each.records[1].identity: each for each in _superseded(self._records)}
        for first, second in sorted(pairs):
            new, old = self._decisions[first], self._decisions[second]
            is_open = found.keys().isdisjoint((new.record.identity, old.record.identity))
            if is_open and (evidence := self._clash(new, old)):
                found[old.record.identity] = _replacement(new.record, old.record, evidence)
        return list(found.values())

    def _keys(self, decision: _Decision) -> Iterator[object]:
        yield decision.words
        if decision.setting:
            yield decision.setting[0]
        for claim in decision.claims:
            yield claim.choice
            yield claim.purpose or self._kind(claim) or claim.choice

    def _clash(self, new: _Decision, old: _Decision) -> str:
        if new.words == old.words and new.is_for != old.is_for:
            return "One forbids what the other asks for."
        if new.setting and old.setting and new.is_for and old.is_for:
            (name, value, said), (old_name, old_value, old_said) = new.setting, old.setting
            if name == old_name and value != old_value:
                return f"They set the same thing to {said} and to {old_said}."
        for ours in new.claims:
            for theirs in old.claims:
                if ours.is_for != theirs.is_for and _rules_out(ours, theirs):
                    return f"One chooses {ours.said}, and the other rules it out."
                if ours.is_withdrawal and theirs.is_adopted and ours.choice == theirs.choice:
                    return f"The older chooses {theirs.said}, and the newer gives it up."
                if ours.is_for and theirs.is_for and self._are_rivals(ours, theirs):
                    return f"They choose {ours.said} and {theirs.said} for the same purpose."
        return ""

    def _are_rivals(self, one: _Claim, other: _Claim) -> bool:
        if one.purpose != other.purpose or one.choice & other.choice:
            return False
        ours, theirs = self._kind(one), self._kind(other)
        if ours and theirs:
            return ours == theirs and (bool(one.purpose) or ours in _EITHER_OR)
        return bool(one.purpose) and one.is_sole and other.is_sole

    def _kind(self, claim: _Claim) -> str:
        """With a second word it is a part or a product of that thing, as in "Redis Sentinel"."""
        named = [term for term in claim.choice if not term[0].isdigit()]
        return self._kinds.get(named[0], "") if len(named) == 1 else ""

    def _read(self, record: Record) -> _Decision | None:
        title = _LABEL.sub("", one_line(record.title, _LONGEST).replace("`", ""))
        if " " not in title:  # a file's name, as a heading
            title = re.sub(r"[-_]", " ", title)
        if _DOUBT.search(title):
            return None
        text, negations = _NO.subn("", _REASON.sub("", title).rstrip(".!"))
        text = _LEAD.sub("", text.strip())
        verb, _, rest = text.partition(" ")
        if opposite := _OPPOSITES.get(verb.lower()):
            text, negations = f"{opposite} {rest}", negations + 1
        if negations > 1 or not (words := self._words(text)):
            return None
        claims = [] if _ADDS.search(text) else list(self._claims(text, is_for=not negations))
        return _Decision(record, not negations, words, claims, self._setting(text))

    def _claims(self, text: str, is_for: bool) -> Iterator[_Claim]:
        if is_for and (found := _WITHDRAWAL.fullmatch(text)):
            given_up = self._thing(found["it"])
            yield _Claim(False, given_up, frozenset(), found["it"], is_withdrawal=True)
            return
        rejected = ""
        if found := _PREFERRED.search(text):
            rejected, text = found["it"], text[: found.start("all")] + text[found.end("all") :]
        elif found := _REJECTED.search(text):
            rejected, text = found["it"], text[: found.start()] + text[found.end() :]
        if not (shape := next(filter(None, (s.fullmatch(text) for s in _SHAPES)), None)):
            if not is_for and len(words := self._words(text)) == 1:  # as in "Avoid Redis"
                yield _Claim(False, frozenset(words), frozenset(), text, is_ban=True)
            return
        parts = shape.groupdict()
        said, rejected = parts["choice"], rejected or parts.get("old") or ""
        choice = self._thing(said)
        purpose = frozenset(self._words(parts["purpose"] or ""))
        if not choice:
            return
        is_place = shape.start("purpose") > 0 and parts.get("link") in ("in", "on")
        is_spoken_of = shape.start("purpose") == 0 and not re.search(
            rf"(?i)\b(?:{_KEEP}|uses?|host|hosted|with|via|through|using|move|migrate)\b", text
        )
        if is_spoken_of and not self._kinds.keys() & choice and not rejected:
            return  # in "Run the tests on Linux", Linux is no choice against Windows
        is_name = all(word[0].isupper() or word[0].isdigit() for word in said.split())
        is_sole = is_name and not is_place and not text.istitle() and said != text.split()[0]
        is_adopted = is_for and (shape.start("purpose") != 0 or bool(self._kinds.keys() & choice))
        yield _Claim(is_for, choice, purpose, said, is_sole, not (is_for or purpose), is_adopted)
        if is_for and (turned_down := self._thing(rejected)):
            yield _Claim(False, turned_down, purpose, rejected, is_withdrawal=not purpose)

    def _setting(self, text: str) -> tuple[tuple[str, ...], object, str] | None:
        quantities = list(_QUANTITY.finditer(text))
        if len(quantities) != 1:
            return None
        found = quantities[0]
        unit = (found["unit"] or "").lower()
        unit = unit if unit in _SECONDS else unit.removesuffix("s")
        before, after = text[: found.start("amount")], text[found.end() :]
        # In "an alert for 502 errors" or "a report after 7 days", there may well be another.
        if not unit and re.search(r"(?i)\b(?:for|of|after) $", before):
            return None
        if re.match(r"(?i)(?:send|remind|alert|warn|notify|add|support|test|listen|open)\b", text):
            return None
        try:
            amount = float(found["amount"].replace(",", "")) * _SECONDS.get(unit, 1)
        except ValueError:
            return None
        value = (amount, "s" if unit in _SECONDS else unit)
        said = text[found.start("amount") : found.end()]
        return (*self._words(before), "", *self._words(after)), value, said

    def _thing(self, said: str) -> Terms:
        return frozenset(self._words(_SORT_OF_THING.sub("", said)))

    def _words(self, text: str) -> tuple[str, ...]:
        return tuple(self._term(w) for w in _WORD.findall(text) if not _FILLER.fullmatch(w))

    def _term(self, word: str) -> str:
        return self._stem(_ALIASES.get(word.casefold(), word.casefold()))


def _adr_number(record: Record) -> tuple[str, int] | None:
    """With its folder, since each service may have its own 0001."""
    found = _ADR_SOURCE.fullmatch(record.text("source"))
    return (found[1] or "", int(found[2])) if found else None


def _newest_first(records: Sequence[Record]) -> list[Record]:
    """An ADR without a date has that of its capture, so among ADRs the number tells the order."""
    by_date = sorted(records, key=lambda r: (r.timestamp, r.id), reverse=True)
    adrs = filter(_adr_number, by_date)
    by_number = iter(sorted(adrs, key=lambda r: _adr_number(r) or ("", 0), reverse=True))
    return [next(by_number) if _adr_number(record) else record for record in by_date]


def _superseded(records: Sequence[Record]) -> Iterator[Suggestion]:
    """Whoever writes the new ADR often forgets the status of the old one."""
    numbered = defaultdict(list)
    for record in records:
        if place := _adr_number(record):
            numbered[place].append(record)
    for (folder, number), (new, *_) in numbered.items():
        for line in new.content.split("\n"):
            if not (said := _SUPERSEDES.search(line)) or int(said[1]) >= number:
                continue
            olds = numbered.get((folder, int(said[1])), [])
            if len(olds) == 1 and not _IN_PART.search(re.sub(r"\[.{0,300}?\)", "", line)):
                evidence = f"ADR {number} says that it supersedes ADR {int(said[1])}."
                yield _replacement(new, olds[0], evidence)


def _replacement(new: Record, old: Record, evidence: str) -> Suggestion:
    why = f"Replaced by: {one_line(new.title, _LONGEST)}"
    retire = ("retire", old.short_id, "--why", why, "--by", new.short_id)
    return Suggestion((new, old), evidence, retire)


def _rules_out(one: _Claim, other: _Claim) -> bool:
    is_same_matter = one.purpose == other.purpose or one.is_ban or other.is_ban
    return one.choice == other.choice and is_same_matter
