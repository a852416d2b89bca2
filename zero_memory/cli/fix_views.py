"""What `check` and `why` found, as people read it."""

from collections.abc import Sequence

import click

from zero_memory.cli.output import counted, plain, styled
from zero_memory.cli.views import INDENT
from zero_memory.model.fixes import INTENT_TRAILER, CheckReport, Finding
from zero_memory.model.record import short_id
from zero_memory.model.vocabulary import COMMIT
from zero_memory.text.markdown import one_line

_WIDTH = 300
_TESTS_TO_RUN, _TESTS_OF_A_FIX = 3, 5


def print_report(report: CheckReport) -> None:
    """Warnings are left to the caller, as they go to stderr."""
    blocks = [
        _finding_text(fix, f"{_place(fix)}: this change undoes a fix", "red")
        for fix in report.undone
    ] + [
        _finding_text(fix, f"{_place(fix)}: this change {verb(fix)} a fix", "yellow")
        for fix in listed_rewrites(report)
    ]
    if blocks:
        click.echo("\n\n".join(blocks) + "\n")
    lines = [*map(intended_line, report.intended), rewrites_line(report), verdict(report)]
    if report.undone:
        lines.append(how_to_intend(report.undone))
    click.echo(plain("\n".join(filter(None, lines))))


def print_findings(findings: Sequence[Finding]) -> None:
    click.echo("\n\n".join(_finding_text(found, _standing(found)) for found in findings))


def verdict(report: CheckReport) -> str:
    """One line. It says that all is well only if nothing was out of sight."""
    compared, known = report.compared, _fixes(report.known_fixes, "known ")
    if report.undone:
        return f"{_fixes(len(report.undone))} undone: compared {compared}, with {known}."
    if report.gaps:
        return f"Incomplete: could not fully check {compared}. Undone fixes may have been missed."
    if not report.changed_files:
        return f"Nothing to check: no changed files in {compared}."
    if not report.known_fixes:
        return "Nothing to check against: no fix is known in git's history or the store."
    files = counted(report.changed_files, "changed file")
    other = "other " * bool(report.intended)
    return f"No {other}fix is undone: compared {compared} ({files}), with {known}."


def how_to_intend(undone: Sequence[Finding]) -> str:
    fix_id = undone[0].short_id if len(undone) == 1 else "<id>"
    trailer = f"{INTENT_TRAILER}: {fix_id} <reason>"
    return f"If that is intended, end the commit message with `{trailer}`."


def intended_line(fix: Finding) -> str:
    reason = f" ({one_line(fix.intent, _WIDTH)})" if fix.intent else ""
    return f"Undone on purpose: {name(fix)}{reason}"


def rewrites_line(report: CheckReport) -> str:
    if not report.rewritten:
        return ""
    rewrites, tests = f"Rewrites {_fixes(len(report.rewritten))}", report.tests_to_run
    if listed_rewrites(report):
        return f"{rewrites}. Run: {_first_few(tests, len(tests))}" if tests else ""
    run = f" Run: {_first_few(tests, _TESTS_TO_RUN)}" if tests else ""
    return f"{rewrites} (--all shows which).{run}"


def listed_rewrites(report: CheckReport) -> list[Finding]:
    return [fix for fix in report if fix.state != "undone"]


def verb(fix: Finding) -> str:
    return {"undone": "undoes", "gone": "removes"}.get(fix.state, "rewrites")


def name(found: Finding) -> str:
    return f"[{one_line(found.short_id)}] {one_line(found.title, _WIDTH)}"


def story_lines(found: Finding) -> list[str]:
    """Why the code is as it is, and what guards it. No line holds a line break."""
    told = {
        "Root cause": found.root_cause,
        "Story": "" if found.root_cause else found.story,
        "Ruled out": "; ".join(found.ruled_out),
        "Issues": ", ".join(found.issues),
    }
    lines = [f"{label}: {one_line(text, _WIDTH)}" for label, text in told.items() if text]
    return lines + [f"Tests: {_first_few(found.tests, _TESTS_OF_A_FIX)}"] * bool(found.tests)


def facts(found: Finding) -> str:
    parts = [
        found.type,
        found.outcome,
        found.date[:10],
        found.commit and found.type != COMMIT and f"commit {short_id(found.commit)}",
        found.reverted_by and f"reverted by {short_id(found.reverted_by)}",
    ]
    return one_line(" · ".join(part for part in parts if part), _WIDTH)


def _finding_text(found: Finding, heading: str, colour: str | None = None) -> str:
    title = styled(one_line(found.title, _WIDTH), bold=True)
    lines = [
        f"{styled(one_line(found.short_id).ljust(8), fg='yellow')}  {title}",
        styled(facts(found), dim=True),
        *map(plain, story_lines(found)),
    ]
    return f"{styled(heading, fg=colour)}\n" + f"\n{INDENT}".join(lines)


def _place(found: Finding) -> str:
    return one_line(found.status.place + f" (in {found.function})" * bool(found.function))


def _standing(found: Finding) -> str:
    words = {
        "in-place": "a fix that is in place",
        "changed": "a fix that was rewritten",
        "undone": "a fix that has been undone",
        "gone": "a fix that is gone with its code",
    }.get(found.state)
    return f"{_place(found)}: {words}" if words else _place(found)


def _fixes(number: int, kind: str = "") -> str:
    return f"{number:,} {kind}{'fix' if number == 1 else 'fixes'}"


def _first_few(tests: Sequence[str], most: int) -> str:
    """Whole names only, since one that is cut short cannot be run."""
    more = len(tests) - most
    return one_line(", ".join(tests[:most])) + (f" and {more} more" if more > 0 else "")
