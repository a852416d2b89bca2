import pytest
from helpers import by_title, found

KEPT = """# Changelog

## [Unreleased]

### Fixed

- Totals were rounded twice (#31)

## [1.2.0] - 2026-03-04

### Added

- Fixed-width receipts

### Fixed

- The cart was empty after
  a login. It kept the old cookie.
  - Only in Safari

### Changed

- Use a faster parser
"""
CRASH = "Fix a crash on empty carts"


def fixes(memory):
    return sorted((r.title, r.text("release"), r.text("resolved")) for r in memory.list())


def test_each_fix_is_a_record_with_its_version_and_date(load, memory):
    assert load("CHANGELOG.md", KEPT).skipped == {"not a fix": 2}
    assert fixes(memory) == [
        ("The cart was empty after a login", "1.2.0", "2026-03-04"),
        ("Totals were rounded twice", "unreleased", ""),
    ]
    assert {record.type for record in memory.list()} == {"bugfix"}
    assert found("safari") == ["The cart was empty after a login"]


def test_a_fix_keeps_its_record_when_it_is_released(load, memory):
    load("CHANGELOG.md", KEPT)
    report = load("CHANGELOG.md", KEPT.replace("[Unreleased]", "[1.3.0] - 2026-04-01"))
    assert (report.created, report.updated, report.unchanged) == (0, 1, 1)
    assert by_title(memory)["Totals were rounded twice"].text("release") == "1.3.0"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CHANGES.rst", f"Version 1.2.0\n---\n\nReleased 2026-03-04\n\n-   {CRASH}.\n-   Add tax."),
        ("History.md", f"1.2.0 / 2026-03-04\n===\n\n  * {CRASH}\n  * Fix typo\n  * deps: qs@6"),
        ("NEWS", f"* Changes in release 1.2.0 (2026-03-04)\n\n** Bug fixes\n\n  {CRASH}.\n"),
        ("CHANGELOG", f"1.2.0 (2026-03-04)\n\n\x1b[32m* {CRASH}\x1b[0m\0"),
        ("CHANGELOG.md", f"## 1.2.0 - 2026-03-04\n\n{CRASH}\n\n## 1.1.0\n\nFirst release"),
        (
            "CHANGELOG.md",
            f"## 1.2.0 - 2026-03-04\n### Fix: {CRASH}\n**Cause:**\n- A null\n### Tax\n- Rates",
        ),
        ("CHANGELOG", f"v1.2.0 (March 4, 2026)\n\n* {CRASH}\n* New tax rates"),
        (
            "CHANGELOG.md",
            f"# [1.2.0](https://x/1.1.0...1.2.0) (2026-03-04)\n\n### Bug Fixes\n\n"
            f"* {CRASH} ([a1b2c3d](https://x/a1b2c3d))\n\n### Features\n\n* tax",
        ),
        (
            "CHANGELOG.md",
            f"## 1.2.0 (4 March 2026)\n\n### Patch Changes\n\n- a1b2c3d: {CRASH}\n"
            "- Updated dependencies [a1b2c3d]\n  - tax@1.0.1",
        ),
        ("CHANGELOG.md", f"## 1.2.0, 2026-03-04\n\n- {CRASH}\n\n```\n- Fix an example\n```"),
    ],
)
def test_other_layouts(load, memory, name, text):
    load(name, text)
    assert fixes(memory) == [(CRASH, "1.2.0", "2026-03-04")]


@pytest.mark.parametrize(
    ("heading", "entry", "is_fix"),
    [
        ("", "The cart no longer hangs", True),
        ("", "The cart is no longer shown", False),
        ("", "Add crash reports", False),
        ("", "Bugfix: Add a lock", True),
        ("", "Fix the formatting", False),
        ("", "Fix a crash when formatting", True),
        ("### Patch Changes", "Handle an empty cart", True),
        ("### Patch Changes", "Update the logo", False),
    ],
)
def test_an_entrys_own_words(load, heading, entry, is_fix):
    assert load("CHANGELOG.md", f"## 1.0\n{heading}\n- {entry}").created == is_fix


def test_a_title_loses_its_markup_and_keeps_its_code(load, memory):
    load("CHANGES.md", "## 1.0\n### Fixed\n- [BUG #7](https://x/7): **Match** `a/**/\\.b`")
    assert list(by_title(memory)) == [r"Match `a/**/\.b`"]


def test_an_essay_is_no_changelog(load, memory):
    essay = "# How we began\n\n- In a shed"
    assert "lists no release" in load("HISTORY.md", essay, format="changelog").problems[0].message
    load("HISTORY.md", essay)
    assert list(by_title(memory)) == ["How we began"]


def test_a_changelog_with_a_conflict_is_named(load, memory):
    [problem] = load("CHANGELOG.md", f"{KEPT}<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n").problems
    assert ("conflict markers" in problem.message, memory.list()) == (True, [])
