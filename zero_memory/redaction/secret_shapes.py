"""Finds a secret by its own shape, or by its place in a URL, a header or a command.

Every pattern runs in linear time.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from zero_memory.redaction import secret_names
from zero_memory.redaction.secret_names import looks_random


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


class _Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]
    """Lower-case text, one of which must be present. Most patterns are thus never compiled."""
    pattern: str
    """The secret is the group of that name, or else the whole match."""
    fits: Callable[[str], bool] = bool


def _is_literal(value: str) -> bool:
    stand_in = r"(?i)[$<{\[*-]|%(?![\da-f]{2})|\.\.|(?:your|my)?[_-]?pass(?:word)?$"
    return not re.match(stand_in, value)


def _is_no_word(value: str) -> bool:
    return _is_literal(value) and bool(re.search(r"\d|[a-z][A-Z].*[A-Z]", value))


def _is_no_port(value: str) -> bool:
    """A container may be named after its program: `docker run --name mysql -p3306:3306`."""
    return _is_literal(value) and not re.fullmatch(r"[\d.]+(?::\d+)+", value)


def _flag(hints: tuple[str, ...], flag: str, program: str = "") -> _Rule:
    """A short flag means a password only to certain programs: to `ssh`, `-p` is a port."""
    program = program or rf"(?:{'|'.join(hints)})[\w-]{{0,12}}+(?:\.exe)?"
    word = r"(?:[ \t]|\\\r?\n)++(?!(?:ssh|scp|sftp|rsync|docker|find|mkdir|cp)\s)[^\s|;&]{1,200}+"
    pattern = rf"(?<![\w-]){program}(?:{word}){{0,16}}?(?:[ \t]|\\\r?\n)++{flag}{_ARGUMENT}"
    return _Rule(_PASSWORD, hints, pattern, _is_no_port)


_PASSWORD = "password or key"
_ARGUMENT = (
    r"""(?P<quote>["'])?(?P<secret>(?(quote)(?:(?!(?P=quote))[^\n]){3,200}+|[^\s"'`]{3,200}+))"""
)
_EDGE = r"(?<![A-Za-z0-9_-])"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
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
    _Rule(
        "Vault token",
        ("hvb.", "hvr.", "s."),
        r"(?<![\w.])(?:hv[br]\.[\w-]{24,}|s\.[A-Za-z0-9]{24}(?:\.[A-Za-z0-9]{5,6})?(?![\w(]))",
        lambda token: looks_random(token.partition(".")[2]),
    ),
    _Rule("JSON web token", ("eyj",), _EDGE + r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}"),
    _Rule(
        "password in a URL",
        ("://",),
        r"://[^\s/:]{0,200}+:(?![${<*\[]|%(?![\dA-Fa-f]{2}))(?!\d{1,5}[/?#,;])"
        r"(?P<secret>[^\s/\"'<>]{1,100}(?:@[^\s@\"'<>]{1,50})?)@(?!sha256:)(?=[\w\[])",
    ),
    _Rule(
        "token in a URL",
        ("://",),
        r"(?<=http|ttps)://(?P<secret>[\w%-]{12,200}+)(?::(?:x-oauth-basic)?)?@(?=\w)",
        looks_random,
    ),
    _Rule(
        "password in a URL",
        ("@tcp(", "@unix("),
        r"(?<![\w.-])[\w.-]{1,60}+:(?P<secret>[^\s\"']{1,100}?)@(?:tcp|unix)\(",
        _is_literal,
    ),
    _Rule(
        "password in a URL",
        ("jdbc:oracle", "sqlplus "),
        r"(?:jdbc:oracle:\w{1,9}:|sqlplus (?:-\w{1,9} )?)\w{1,60}/(?P<secret>[^\s@\"']{1,100})@",
        _is_literal,
    ),
    _Rule(
        "token in a URL",
        ("sig=", "signature="),
        r"[?&](?:sig|(?:X-(?:Amz|Goog)-)?Signature)=(?P<secret>[\w%+/=-]{20,})",
    ),
    _Rule(
        "authorization header",
        ("bearer ", "authorization"),
        r"(?i:authorization[\"']?[:=] ?[\"']?(?:basic|token|bearer|api-?key)"
        r"|\bbearer(?= [\w.~+/-]{0,40}\d)) "
        r"(?P<secret>[\w.~+/-]{12,}=*)",
    ),
    _Rule(
        "authorization header",
        ("authorization",),
        r"(?i:authorization)\\?[\"']?\]? ?[:=,] ?\\?[\"']?(?:[A-Za-z-]{2,20} )?"
        r"(?P<secret>[\w.~+/:-]{12,}+=*)",
        looks_random,
    ),
    _Rule(
        "session cookie",
        ("cookie", "sessionid=", "sessid="),
        r"(?i:sess(?:ion)?(?:[_-]?id)?|(?<![a-z])sid|remember[_-]?me)=(?<!session_id=)"
        r"(?P<secret>(?!0x)[\w%+/.:-]{12,}+=*)",
        looks_random,
    ),
    _Rule(
        "session cookie",
        ("cookie:",),
        r"(?i:cookie): ?[\w.-]{1,60}=(?P<secret>[\w%+/.:-]{12,}+=*)",
        looks_random,
    ),
    _Rule(
        _PASSWORD,
        ("curl ",),
        r" (?:-u ?|--(?:proxy-)?user[ =])[\"']?[^\s:]{1,100}+:(?![$\[])(?P<secret>[^\s\"']{3,})",
    ),
    _flag(("mysql", "mariadb"), "-p"),
    _flag(("sshpass", "mongo"), "-p(?!ort) ?"),
    _flag((" login ",), "-p ", r"(?:docker|podman|buildah|skopeo|registry|az|oc|cf) login"),
    # These take the secret with no flag before it.
    _Rule(
        _PASSWORD,
        ("vault ", "bao ", "cargo login"),
        r"\b(?:(?:vault|bao) (?:login|unwrap|operator unseal|token (?:lookup|renew|revoke))"
        r"|cargo login)(?: -\S{1,200}+){0,8}+ (?:token=)?"
        r"[\"']?(?P<secret>[\w.+/-]{12,}+=*+)(?![\w@])",
        _is_no_word,
    ),
    _flag(("redis-cli", "valkey-cli"), "-a "),
    _flag(
        ("sqlcmd", "mosquitto_", "ipmitool", "bcp "),
        "-P ?",
        r"(?:sqlcmd|mosquitto_.ub|ipmitool|bcp)",
    ),
    _flag(("ldap",), "-w ?", r"ldap(?:search|add|modify|delete|whoami|passwd)"),
    _flag(("openssl",), r"-pass(?:in|out|word)? pass:"),
    _Rule(
        _PASSWORD,
        ("--password-stdin",),
        rf"\becho (?:-n )?{_ARGUMENT}[\"']? ?\|[^\n|]{{0,200}}--password-stdin",
        _is_literal,
    ),
    _Rule(
        _PASSWORD,
        ("identified ",),
        rf"(?i:identified (?:with \w{{1,40}} )?by) (?=[\"']){_ARGUMENT}",
        _is_literal,
    ),
    # A user and a password, side by side.
    _Rule(
        _PASSWORD,
        ("auth", "credential", "login(", "getconnection("),
        r"(?:[Aa]uth ?= ?|BasicAuth|Credentials?|\.login|getConnection)"
        r"\((?:[^\n,()]{1,200}+, ?){1,2}"
        rf"(?=[\"']){_ARGUMENT}[\"']\)",
        _is_no_word,
    ),
    # A line of .pgpass.
    _Rule(
        _PASSWORD,
        (":5432:", ":*:"),
        r"(?m)^[+ -]?[\w.*-]{1,100}+:(?:5432|\*):[\w*-]{1,63}+:[\w*-]{1,63}+:"
        r"(?P<secret>\S{4,}+)\r?$",
        _is_literal,
    ),
)
_HINTS = {*secret_names.HINTS, *(hint for rule in _RULES for hint in rule.hints)}


def secrets_in(text: str) -> list[Secret]:
    """In order, and with no overlap. Where two rules agree, the first one names the kind."""
    merged: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def _candidates(text: str) -> Iterator[Secret]:
    present = set(filter(text.lower().__contains__, _HINTS))
    for rule in _RULES if present else ():
        if not present.isdisjoint(rule.hints):
            for found in re.finditer(rule.pattern, text):
                group = "secret" if "secret" in found.re.groupindex else 0
                if rule.fits(found[group]):
                    yield Secret(*found.span(group), rule.kind)
    if not present.isdisjoint(secret_names.HINTS):
        for start, end in secret_names.named_secrets(text):
            yield Secret(start, end, _PASSWORD)
