import pytest
from helpers import by_title

from zero_memory.formats.adr import read_adr

BODY = "\n\n## Context\n\nCarts get lost.\n\n## Decision\n\nWe keep them.\n"


def fields(text, name="0007-keep-carts-in-redis.md"):
    return read_adr(text.encode(), f"docs/adr/{name}")[0]


@pytest.mark.parametrize(
    ("top", "title"),
    [
        ("", "Keep carts in redis"),
        ("# Context\n\nSlow.\n\n# Options", "Keep carts in redis"),
        ("# ADR 0007", "Keep carts in redis"),
        ("```sh\n# install it\n```", "Keep carts in redis"),
        ("Shared carts\n============", "Shared carts"),
        ("## ADR-0007: Shared carts", "Shared carts"),
        ("# ADR 7\n\n## Shared carts", "Shared carts"),
        ("# 🛒 ADR-7: Shared carts", "Shared carts"),
        ("# 7. Shared carts", "Shared carts"),
        ("# 2.5 seconds is the limit", "2.5 seconds is the limit"),
        ("# Decision: shared carts", "Decision: shared carts"),
        ("<!-- # Template -->\n# [ADR-7] Shared carts", "Shared carts"),
        ("---\ntitle: Shared carts\n---", "Shared carts"),
        ("| Title | Shared carts |\n|---|---|\n| Status | Accepted |", "Shared carts"),
    ],
)
def test_title(top, title):
    assert fields(top + BODY)["title"] == title


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("## Status\n\nApproved", "approved"),
        ("## Status\n\nPending", "pending"),
        ("Status: WIP + trying it out in one team", "wip"),
        ("## Status\n\nOn hold", "on hold"),
        ("## Status\n\nWithdrawn", "rejected"),
        ("## Status\n\n~~Accepted~~ Obsolete", "deprecated"),
        ("## Status\n\nAccepted\n\nSuperceded by [9. Cookies](0009.md)", "superseded"),
        ("## Status\n\nAccepted\n\nSupersedes [2. Superseded carts](0002.md)", "accepted"),
        ("## Status\n\nAccepted. ADR 2 is superseded by this one.", "accepted"),
        ("## Status\n\nAccepted, replacing ADR-2, superseded in May", "accepted"),
        ("## Status\n\nAccepted\n\nPartly superseded by ADR 9", "accepted"),
        ("## Status\n\n- [ ] Rejected\n- [x] Accepted\n- [ ] Superseded", "accepted"),
        ("## Status\n\nProposed | Accepted | Superseded", ""),
        ("## Status: Rejected", "rejected"),
        ("* Status: accepted\n* Superseded by: N/A", "accepted"),
        ("* Status: accepted\n* Superseded by: ADR-9", "superseded"),
        ("**Date:** 2026-01-05 | **Status:** ✅ Accepted", "accepted"),
        ("| Status | Superseded |\n|---|---|\n| Date | 2026-01-05 |", "superseded"),
        ("| Date | Status |\n|---|---|\n| 2026-01-05 | Deprecated |", "deprecated"),
        ("| | |\n|-|-|\n| **Status** | Rejected |", "rejected"),
        ("```yaml\nstatus: rejected\n```", ""),
        ("<!-- Status: rejected -->\nStatus: Accepted", "accepted"),
        ("## Options\n\n### Cookies\n\nStatus: rejected", ""),
        ("## Statut\n\nRemplacé par ADR 9", "superseded"),
    ],
)
def test_status(said, status):
    assert fields(f"# Shared carts\n\n{said}{BODY}")["status"] == status


def test_only_a_decision_that_holds_is_in_the_context(load, memory):
    statuses = {"Dead": "| Status | Superseded |\n|-|-|", "Live": "## Status\nApproved"}
    load("adr", {f"1-{name}.md": f"# {name}\n\n{said}{BODY}" for name, said in statuses.items()})
    assert [by_title(memory)[name].superseded for name in statuses] == [True, False]
    pack = memory.context().markdown
    assert ("Dead" in pack, "Live" in pack) == (False, True)


def test_a_decision_in_a_folder_of_its_own_is_one_record(load, memory, tmp_path):
    linked = tmp_path / "adr" / "adr002-queues"
    linked.mkdir(parents=True)
    (linked / "README.md").symlink_to("index.md")
    pages = ("001-carts/index.md", "001-carts/README.md", "adr002-queues/index.md")
    report = load("adr", {page: BODY + page[:3] for page in pages} | {"x/template.md": BODY})
    assert (report.problems, report.skipped.total()) == ([], 3)
    assert {(r.title, r.type) for r in memory.list()} == {
        ("Carts", "decision"),
        ("Queues", "decision"),
    }


def test_a_decision_about_a_template_is_no_template(load, memory):
    names = ("0000-our-short-template", "0001-adr-template", "0002-use-the-rails-template")
    load("adr", {f"{name}.md": BODY for name in names})
    assert list(by_title(memory)) == ["Use the rails template"]


def test_a_page_that_has_become_a_copy_leaves_one_record(load, memory):
    load("site", {"README.md": "# Carts\n\nIn Redis."})
    assert load("site", {"index.md": "# Carts\n\nIn Redis."}).unchanged == 1
    assert list(by_title(memory)) == ["Carts"]
