"""Removes credentials and `<private>` spans from text that is about to be written.

Only text with the shape of a known credential goes, or a value under a telling name. Entropy alone
never counts, so hashes, UUIDs and stack traces stay. Every pattern runs in linear time.
"""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

MARK = "[REDACTED]"

T = TypeVar("T")


class _Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]
    """Lower-case text, one of which must be present. Most patterns are thus never compiled."""
    pattern: str
    """The group `secret` is replaced, or else the whole match."""


_EDGE = r"(?<![A-Za-z0-9_-])"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|(?<=[_;])(?:pass|pwd)|secret(?:[_-]?(?:access)?[_-]?key(?:_base)?)?"
    r"|(?:api|access|account|private|signing)[_ -]?key|token)"
)
_RULES = (
    _Rule(
        "private key",
        ("private key",),
        # A key that was cut off has no END line; then the lines that look like its body go.
        rf"-----BEGIN {_KEY_LABEL}(?:(?:(?!-----(?:BEGIN|END))[\s\S])*+-----END {_KEY_LABEL}"
        r"|(?:(?:[\s>#-]|\\n)++[A-Za-z0-9+/=]{16,}+)++)",
    ),
    _Rule("AWS key", ("akia", "asia"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _Rule(
        "GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    ),
    _Rule("GitLab token", ("glpat-", "glrt-"), _EDGE + r"gl(?:pat|rt)-[\w-]{20,}"),
    _Rule("Slack token", ("xox", "xapp-"), _EDGE + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}"),
    _Rule(
        "webhook",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
    ),
    _Rule("Google key", ("aiza", "ya29.", "gocspx-"), _EDGE + r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    _Rule(
        "Stripe key",
        ("k_live_", "k_test_", "whsec_"),
        r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ),
    _Rule(
        "API key",
        ("sk-",),
        _EDGE + r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    ),
    _Rule(
        "API key",
        ("npm_", "pypi-", "hf_", "sg.", "dop_v1_", "shpat_", "hvs.", "gsk_", "dckr_pat_"),
        _EDGE + r"(?:(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}"
        r"|SG\.[\w-]{20,}\.[\w-]{20,}|hvs\.[\w-]{24,}|dckr_pat_[\w-]{24,})",
    ),
    _Rule("JSON web token", ("eyj",), _EDGE + r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
    _Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:]{0,200}+:(?![$%{<*\[])(?!\d{1,5}[/?#,;])"
        r"(?P<secret>[^\s/\"'<>]{1,100}(?:@[^\s@\"'<>]{1,50})?)@(?!sha256:)(?=[\w\[])",
    ),
    _Rule(
        "password or key",
        ("curl ",),
        r" (?:-u|--user) [\"']?[^\s:]{1,100}+:(?![$\[])(?P<secret>[^\s\"']{3,})",
    ),
    _Rule(
        "token in a URL",
        ("sig=", "signature="),
        r"[?&](?:sig|X-(?:Amz|Goog)-Signature)=(?P<secret>[\w%+/=-]{20,})",
    ),
    _Rule(
        "authorization header",
        ("bearer ", "authorization"),
        r"(?i:authorization[\"']?[:=] ?[\"']?(?:basic|token|bearer)"
        r"|\bbearer(?= [\w.~+/-]{0,40}\d)) "
        r"(?P<secret>[\w.~+/-]{12,}=*)",
    ),
)
_NAMED = _Rule(
    "password or key",
    ("pass", "pwd", "secret", "key", "token"),
    rf"(?i:(?P<name>{_SECRET_NAME}))"
    # As in `a=b`, `"a": b`, `**A:** b`, `<a>b</`, `name="a" value="b"` and `--a b`.
    r"(?P<sign>\\?[\"'`*]{0,2}[ \t]{0,4}(?:=>|:=|[:=])(?:\*\*)?[ \t]{0,4}"
    r"|>(?=[^\s<]{1,200}+</)| is |\" value=| )"
    r"(?P<quote>\\?[\"'`])?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){6,200}+(?=(?P=quote))"
    r"|(?:(?![,;&]\w{1,30}=|[,;)\]}]{1,9}(?:\s|$))[^\s\"'`<>\\]){6,2000}+))",
)
_PLACEHOLDER = r"[$%*/~<{\[]|\.\.|\w+://|x{6}|your|\d{4}-\d\d-\d\d|.*\[REDACTED"
_REFERENCE = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+(:\d+)?|[A-Z]+(_[A-Z0-9]+)+"
_EXPRESSION = r"[(]|[a-z_][\w.]*[(\[]|[A-Za-z_.]+[(\[]"
# A tag in backticks is being spoken of, not used.
_PRIVATE_TAG = re.compile(r"(?<!`)</?private>|</?private>(?!`)", re.IGNORECASE)


class Redactor:
    """Redacts any number of values, and counts what it removed by kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __call__(self, value: T) -> T:
        return cast(T, self._value(value))

    def output(self, text: str) -> str:
        """For logs and code, in which a `<private>` that is never closed is not the user's mark."""
        return self._text(text, is_prose=False)

    def _value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Mapping):
            return {key: self._value(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self._value(item) for item in value]
            return self._arguments(items) if key == "command" else items
        return value

    def _arguments(self, words: list[Any]) -> list[Any]:
        """A secret may be the argument after its flag."""
        clean = words[:1]
        for flag, word in pairwise(words):
            phrase = f"{words[0]} {flag} {word}"
            clean.append(
                MARK if str(flag).startswith("-") and self._text(phrase) != phrase else word
            )
        return clean

    def _text(self, text: str, *, is_prose: bool = True) -> str:
        lowered = text.lower()
        if "<private>" in lowered and (is_prose or "</private>" in lowered):
            text = self._without_private_spans(text)
        for rule in (*_RULES, _NAMED):
            if any(hint in lowered for hint in rule.hints):
                text = self._apply(rule, text)
        return text

    def _apply(self, rule: _Rule, text: str) -> str:
        def replace(match: re.Match[str]) -> str:
            if rule is _NAMED and not _is_credential(match):
                return match[0]
            self.counts[rule.kind] += 1
            start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
            return text[match.start() : start] + MARK + text[end : match.end()]

        return re.sub(rule.pattern, replace, text)

    def _without_private_spans(self, text: str) -> str:
        """A span that is never closed runs to the end: hiding too much is the safer fault."""
        kept, position, depth = [], 0, 0
        for tag in _PRIVATE_TAG.finditer(text):
            if "/" not in tag[0]:
                if not depth:
                    kept += [text[position : tag.start()], MARK]
                    self.counts["private span"] += 1
                depth += 1
            elif depth:
                depth -= 1
                position = tag.end()
        if depth:
            self.counts["all text after a <private> that is never closed"] += 1
            self.counts -= Counter(["private span"])
        return "".join(kept) + ("" if depth else text[position:])


def _is_credential(match: re.Match[str]) -> bool:
    """Tell `password=hunter2` from `password: required` and `token = self.token`."""
    value, quoted = match["secret"].rstrip(".:"), bool(match["quote"])
    before = match.string[max(0, match.start() - 30) : match.start()]
    if match["sign"] == " " and not re.search(r"--[\w-]*$", before):
        return False
    if match["sign"] == " is " and not re.search(
        r"[A-Za-z].*\d|\d.*[A-Za-z]", value.replace("-", "\n")
    ):
        return False
    if re.match(_PLACEHOLDER, value, re.IGNORECASE) or re.fullmatch(_REFERENCE, value):
        return False
    if not quoted and re.match(_EXPRESSION, value):
        return False
    has_digit = bool(re.search(r"\d", value))
    if match["name"].lower().startswith(("pass", "pwd")):
        is_setting = match["sign"] == "=" and match["name"].isupper()
        is_literal = quoted and match["quote"] != "`"
        return has_digit or is_setting or is_literal or bool(re.search(r"[!@#]\w", value))
    return len(value) >= 16 and " " not in value and (has_digit or quoted) and not value.isdigit()


def describe(counts: Mapping[str, int]) -> str:
    found = ", ".join(kind if n == 1 else f"{kind} ({n})" for kind, n in counts.items())
    return f"Redacted before writing: {found}."
