"""What `zero verify` found, for people and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterable
from textwrap import indent
from xml.etree import ElementTree

import click

from zero_memory.cli.output import plain, styled
from zero_memory.cli.views import INDENT
from zero_memory.model.checks import CANNOT_RUN, HOLDS, NOT_RUN, REGRESSED, UNGUARDED, Check, Checks
from zero_memory.text.encoding import NOT_IN_XML

_LABELS = {
    HOLDS: ("holds", "green"),
    REGRESSED: ("REGRESSED", "red"),
    UNGUARDED: ("unguarded", "red"),
    CANNOT_RUN: ("cannot run", "yellow"),
    NOT_RUN: ("not run", "yellow"),
}


def print_check(check: Check) -> None:
    label, colour = _LABELS[check.status]
    record = check.record
    lines = [check.reason]
    if check.status == REGRESSED:
        details = {"Root cause": record.root_cause, "Fix": record.fix_summary}
        lines += [f"{name}: {text}" for name, text in details.items() if text]
    strength = styled(f"  ({record.proof_strength})", dim=True) if record.proof_strength else ""
    status = styled(label.ljust(len(INDENT)), fg=colour, bold=True)
    click.echo(f"{status} {styled(record.short_id, fg='yellow')}  {plain(record.title)}{strength}")
    click.echo(indent(plain("\n".join(lines)), f"{INDENT} "))
    if check.output:
        click.echo(styled(indent(check.output, f"{INDENT} | ", lambda _: True), dim=True))


def summary(checks: Checks) -> str:
    counts = Counter(_LABELS[check.status][0] for check in checks)
    counts["superseded and passed over"] = checks.superseded
    return ", ".join(f"{label}: {count}" for label, count in counts.items() if count)


def write_report(checks: Iterable[Check]) -> bytes:
    suite = ElementTree.Element("testsuite", name="zero verify")
    for check in checks:
        name = re.sub(NOT_IN_XML, "", f"{check.record.short_id} {check.record.title}")
        case = ElementTree.SubElement(suite, "testcase", classname="zero-memory", name=name)
        if tag := {
            REGRESSED: "failure",
            UNGUARDED: "failure",
            CANNOT_RUN: "error",
            NOT_RUN: "skipped",
        }.get(check.status):
            detail = ElementTree.SubElement(case, tag, message=re.sub(NOT_IN_XML, "", check.reason))
            lines = [f"Root cause: {check.record.root_cause}", f"Fix: {check.record.fix_summary}"]
            detail.text = re.sub(NOT_IN_XML, "", "\n".join([*lines, check.output]))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
