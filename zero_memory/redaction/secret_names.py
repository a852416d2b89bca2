"""Finds a secret by its name: what the name says, how it is joined, and what the value is like.

Patterns stay strings, so that text without any such name compiles none of them. Each look around
a name is bounded, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

HINTS = ("pass", "pwd", "secret", "key", "token", "auth", "credential", "psk")


class _Says(Enum):
    """How much a name claims. The less it does, the more the value has to show."""

    PASSWORD = auto()
    SECRET = auto()
    MAYBE = auto()


class _Join(Enum):
    SETTING = auto()
    """Only a literal can follow, as in `A=b` or `--a b`."""
    ASSIGNMENT = auto()
    """Code can follow as well, as in `a = b` or `a: b`."""
    LOOSE = auto()
    """The two may only be neighbours, as in `a is b` or `f("a", "b")`."""
    MENTION = auto()
    """The next word of a sentence."""


_NAME_END = rf"(?i:{'|'.join(HINTS)})[\w.-]*+"
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_PASSWORD = (
    r"\w*pass(?:w(?:or)?d|phrase|code)|pass phrase|(?:require|store|key|ssh|db|admin)?pass|pwd|psk"
)
_SECRET = (
    r"(?:api|access|account|private|signing|secret|master|encryption) ?key|\w*(?:secret|token)"
)
_MAYBE = r"\w*key|auth|credentials?"
_OTHER_SENSE = (
    r"(?:first|second|third|last|next|one|two|single|multi|per|render|low|high|by|\d+) pass"
    r"|(?:cache|primary|foreign|public|pub|sort|partition|row|object|idempotency|lookup|hash|map"
    r"|index|dedup|routing|host|issue|project|commit|group|lock|mon|hot) ?key"
    r"|(?:page|next|continuation|sync|cancellation) token|\Aold pwd"
)
_ABOUT = (
    r"\b(?:file(?:name)?|path|dir|name|id|url|uri|endpoint|type|kind|length|size|count|policy|field"
    r"|label|prompt|hint|error|exception|message|regex|pattern|format|algorithm|provider|class|ttl"
    r"|timeout|expir\w+|at|ms|header|prefix|alias|arn|ref|version|fingerprint|digest|sha|tests?\b."
    r"|encoder|manager|java|py|rb|go|rs|js|ts|php|cs)\b"
)

_CLOSE = r"""\\?["'`]?"""
_JOIN = (
    # The name and the value are two fields, in XML, YAML or JSON.
    r"(?P<field></(?:name|key)>\s{0,80}<(?:value|string)>\s{0,80}"
    rf"|{_CLOSE},?\s{{1,80}}{_CLOSE}[Vv]alue{_CLOSE} ?[:=] ?|{_CLOSE},{_CLOSE}value{_CLOSE}:"
    r"|>(?=[^\s<]{1,200}+</)|: [|>]-?\r?\n[ +-]{1,40}(?=\S{1,500}+(?:\r?\n|$)))"
    r"|(?P<tight>=(?![=>~\s]))"
    r"""|(?P<sign>(?:: ?[&\w][\w.\[\]<>|? ]{0,30}?| string)(?= = ["']) = """
    r"""|\\?["'`*]{0,2}\]?[ \t]{0,40}(?:=>|[:?]=|:(?!:)|=(?![=~]))(?:\*\*)?[ \t]{0,40})"""
    r"""|(?P<call>\((?=["']))"""
    r"""|(?P<argument>["'], ?(?=["']))"""
    r"""|(?P<loose> (?:is|was):? | {1,40}\| {1,40}|["']?[\])]? (?:\|\||\?\?|or) (?=["']))"""
    r"|(?P<space>[ \t]{1,40})"
)
_BARE = r"""(?:(?![,;&] ?\w[\w ]{0,30}=|[,;)\]}]{1,9}(?:[\s"']|$))[^\s"'`<>\\])"""
_VALUE = (
    r"""(?:[bru]?(?P<quote>\\?["'`]))?(?:base64:)?"""
    rf"(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){{6,300}}+|{_BARE}{{6,300}}+))"
)
_LONGEST_JUDGED = 300
_DIRECTIVE = (
    r"(?:\b(?:ENV|ARG|setenv|SetEnv|setx)|#define|configure set|\b(?:login|machine) \S+)\s+\Z"
)

# What a test runner prints, as in `TestLogin/password=latin1` or `PASS: test_utf8`.
_IN_A_SUBTEST = r"\b(?:Test|Benchmark|Fuzz)\w*/\S*\Z"
_TEST_NAME = r"[Tt]ests?[A-Z_/.-]|[\w./-]+\.(?:sh|py|[jt]sx?|test|t|exp)\Z"

_PLACEHOLDER = (
    r"(?i)\$(?:[{(]|[a-z_][a-z_:]*\d?\b|(?-i:[A-Z_][A-Z_\d]*)\b)|%(?:[({]|\w+%|\w\b)|[<{\[(]|#\{"
    r"|[*~]/|\*\*|\.\.|\.?/|-|[a-z]:\\|\w+://|arn:|x{6}|your|\d{4}-\d\d-\d\d|.*\[REDACTED|@\w+@"
    r"|\d[\d.,]*(?:[nuµm]?s|[kmg]i?b|%)$|\d+\.\d+$"
    r"|(?:sha|md|base|utf|aes|rsa|hs|rs|argon|pbkdf|x|u?int|ipv)-?\d{1,4}(?:id|[_-][a-z\d-]+)?$"
    r"|(?:required|optional|string|hidden|masked|redacted|undefined|missing|invalid|(?:en|dis)abled"
    r"|include|same-origin|prompt|default|incorrect|expired|(?:un)?changed|hashed|encrypted)$"
)
_SAYS_ITS_NAME = r"(?i)[a-z_.: -]*(?:pass|pwd|secret|token|key|credential)[a-z_.: -]*"
_SENTENCE = (
    r"(?i:\b(?:pass\w*|must|should|cannot|can't|required|invalid|incorrect|enter|please|least|too"
    r"|not|characters)\b)|\A[A-Z][a-z]+(?: [a-z]+)+[.:!?]?\Z|\A[ ,+)]"
)
_DOTTED = r"[A-Za-z_]\w*(?:(?:\??\.|::|->?)[A-Za-z_]\w*)+(?::\d+)?"
_TWO_WORDS_AND_A_NUMBER = (
    r"(?i)(?!(?:self|this|args|opts|form|user|conf|config|settings|env)\.)"
    r"[a-z]+\.(?!pass|pwd)[a-z]+\d+\w?"
)
_CALL = r"[A-Za-z_][\w.:]*!?(?:\([^()]*\)|\[[^\[\]]*\])|(?:[A-Za-z_.]+|\w*[_.][\w.]*)[(\[]"


def named_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each secret starts and ends."""
    done = 0
    for found in re.finditer(_NAME_END, text):
        if found.start() < done or len(found[0]) > 120:
            continue
        lead = text[max(0, found.start() - 80) : found.start()]
        before = lead[: len(lead) - len(re.split(r"[^\w.-]", lead[::-1], maxsplit=1)[0])]
        name = lead[len(before) :] + found[0]
        spaced = before[-8:] if re.search(r"(?i)\b(?:api|access|secret) \Z", before[-8:]) else ""
        if name.endswith(".") or not (says := _claim(spaced + name)):
            continue
        join = re.compile(_JOIN).match(text, found.end())
        value = join and re.compile(_VALUE).match(text, join.end())
        if not (join and value) or _is_about_a_test(before, name, value["secret"]):
            continue
        if _is_secret(says, _join_of(before, name, join, value), name, value):
            start, done = value.span("secret")
            if done - start == _LONGEST_JUDGED:
                done = _end_of_long(value)
            yield start, done


def looks_random(value: str) -> bool:
    """Drawn characters change between digits, capitals and small letters far sooner than words."""
    shortest = 12 if value.isalnum() and not value.isalpha() else 16
    if len(value) < shortest or not re.fullmatch(r"[\w+/=.~%:|-]+", value):
        return False
    if re.fullmatch(r"(?=.*\d)(?=.*[a-f])[\da-f]+", value.lower()):
        return True
    pieces = re.findall(_WORD, value[:64])
    runs = re.findall(r"[A-Za-z\d]+", value[:64])
    return len(pieces) >= len(runs) + 4 and sum(map(len, pieces)) < 3.4 * len(pieces)


@lru_cache(maxsize=4096)
def _claim(name: str) -> _Says | None:
    words = " ".join(re.findall(_WORD, name)).lower()
    if name == "PWD" or re.search(rf"\b(?:{_OTHER_SENSE})\b", words):
        return None
    for says, pattern in zip(_Says, (_PASSWORD, _SECRET, _MAYBE), strict=True):
        if not (found := re.match(rf".*\b(?:{pattern})\b", words)):
            continue
        rest = words[found.end() :]
        if re.search(_ABOUT, rest):
            continue
        # A variable's suffix is mostly a place or a number; in code it may be anything.
        is_plain = (
            not rest or name.isupper() or re.fullmatch(r"(?: (?:\d+|prod\w*|stag\w+))+", rest)
        )
        return _Says.SECRET if says is _Says.PASSWORD and not is_plain else says
    return None


def _is_about_a_test(before: str, name: str, value: str) -> bool:
    if name == "PASS":
        return before.endswith("--- ") or bool(re.match(_TEST_NAME, value))
    return bool(re.search(_IN_A_SUBTEST, before)) and not looks_random(value)


def _join_of(before: str, name: str, join: re.Match[str], value: re.Match[str]) -> _Join:
    after = value.string[value.end() : value.end() + 1]
    is_variable = name.isupper() and "_" in name
    match join.lastgroup:
        case "field":
            return _Join.SETTING
        case "tight":
            is_keyword = after in (",", ")") or before.endswith(("(", ", "))
            return _Join.ASSIGNMENT if is_keyword and not name.isupper() else _Join.SETTING
        case "sign":
            is_lone_word = (
                name.islower() and value["secret"].isalpha() and value["secret"].islower()
            )
            starts_line = not before.rpartition("\n")[2].strip(" \t+-")
            is_key = is_variable or (is_lone_word and starts_line)
            is_yaml = is_key and join[0].strip() == ":" and after in "\r\n"
            return _Join.SETTING if is_yaml else _Join.ASSIGNMENT
        case "call":
            return _Join.ASSIGNMENT if re.search(r"(?:^|\.)(?:set|with)", name) else _Join.MENTION
        case "argument" if before[:-1].endswith(("(", "( ")):
            return _Join.ASSIGNMENT if before[:-1].rstrip().endswith("define(") else _Join.LOOSE
        case "loose":
            return _Join.LOOSE
        case "space" if re.match(r"--\w|-\w*pass", name) or re.search(_DIRECTIVE, before):
            return _Join.SETTING
        case "space" if value["quote"]:
            return _Join.ASSIGNMENT if name.isupper() else _Join.LOOSE
        case "space" if not before.rpartition("\n")[2].strip(" \t+") and after in "\r\n":
            return _Join.LOOSE
    return _Join.MENTION


def _is_secret(says: _Says, join: _Join, name: str, found: re.Match[str]) -> bool:
    value, quote = found["secret"].rstrip(".:"), found["quote"]
    is_whole = len(found["secret"]) < _LONGEST_JUDGED
    if quote and is_whole and not found.string.startswith(quote, found.end()):
        return False
    is_random = looks_random(value)
    # One base64 value in 64 starts with a slash.
    is_base64 = is_random and re.fullmatch(r"(?=.*[A-Z].*[A-Z])[A-Za-z\d+/]+=*", value)
    if re.match(_PLACEHOLDER, value) and not is_base64:
        return False
    if re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", value) or re.fullmatch(_SAYS_ITS_NAME, value):
        return False
    if says is _Says.MAYBE:
        # A bare `key` may hold a hash or an id, unless it is a parameter of a URL.
        is_bare = name.lower() == "key" and not re.search(
            r"[?&]key=\Z", found.string[max(0, found.start() - 5) : found.start()]
        )
        is_id = is_bare and re.fullmatch(r"[\da-f-]+|.*[/:.].*", value)
        is_joined = join in (_Join.SETTING, _Join.ASSIGNMENT)
        return is_random and is_joined and not is_id and "." not in value.rstrip(".")[-5:]
    if join is _Join.MENTION:
        return is_random and bool(re.fullmatch(r"[A-Za-z\d+/=]{20,}", value))
    if is_random and "." not in value:
        return True
    is_literal = bool(quote) and quote != "`"
    if not is_literal and _is_code(value, join):
        return False
    if " " in value:
        is_phrase = says is _Says.PASSWORD and join is not _Join.LOOSE
        return is_phrase and not re.search(_SENTENCE, value)
    is_mixed = bool(re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]|[!@#]\w", value.replace("-", "\n")))
    if says is _Says.SECRET:
        return _fits_a_secret(value, name, join, is_literal=is_literal, is_mixed=is_mixed)
    if join is _Join.LOOSE:
        return is_mixed
    if name.lower() == "pass" and not is_mixed:
        return False
    return join is _Join.SETTING or is_literal or is_mixed or bool(re.search(r"\d", value))


def _fits_a_secret(value: str, name: str, join: _Join, *, is_literal: bool, is_mixed: bool) -> bool:
    """A token is as often a parser's or a list's, so it takes more than a password does."""
    if value.isdigit() or (re.fullmatch(_DOTTED, value) and not is_mixed):
        return False
    if join is _Join.LOOSE:
        return len(value) >= 16 and is_mixed and not re.search(r"[._]", value)
    if "token" not in name.lower() or (name.isupper() and "_" in name):
        return (len(value) >= 8 and is_mixed) or (len(value) >= 16 and is_literal)
    return len(value) >= 16 and (is_mixed or is_literal)


def _is_code(value: str, join: _Join) -> bool:
    if re.match(_CALL, value):
        return True
    if "." in value and re.fullmatch(_DOTTED, value) and not looks_random(value):
        if join is _Join.SETTING and value.count(".") == 1 and re.search(r"\d", value):
            return False
        return not re.fullmatch(_TWO_WORDS_AND_A_NUMBER, value)
    is_variable = r"[a-z]+(?:_[a-z]+)+_?\d?|[a-z]+(?:Pass|Pwd|Input|Value)[A-Za-z]*\d?|\w+::[\w:]+"
    return join is not _Join.SETTING and bool(re.fullmatch(is_variable, value))


def _end_of_long(value: re.Match[str]) -> int:
    rest = r"""[^\s"'`\\]*+""" if value["quote"] else f"{_BARE}*+"
    found = re.compile(rest).match(value.string, value.end())
    return found.end() if found else value.end()
