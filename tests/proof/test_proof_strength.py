"""What a proof is worth, where that is shown, and how a case gets another."""

import json
import shutil
from urllib.request import urlopen

import pytest
from helpers import PROJECT, commit_all, serving, zero, zero_json
from mcp_client import connected
from proven_shop import (
    BROKEN,
    FIX,
    IMPORTS,
    IN_A_CLASS,
    ONE,
    PYTEST,
    SHOP,
    UNDO,
    UNITTEST,
    fix_with_proof,
    verdict,
    write,
)

from zero_memory.errors import NoProofError

pytestmark = pytest.mark.usefixtures("bare_pytest")


def test_a_failing_test_is_not_answered_by_a_command_that_runs_none(memory):
    write(SHOP)
    memory.work.new("Checkout crashes")
    memory.work.run(None, PYTEST)
    memory.work.run(None, ["ls"])
    with pytest.raises(NoProofError, match="`ls` runs no test"):
        memory.work.resolve(None, "ConfirmedCodeBug", "Cause")


def test_strength_is_shown_wherever_a_case_is(store, memory):
    shutil.copytree(PROJECT / "tests" / "released" / "format-1" / "store", store)
    [released] = [c for c in zero_json("mem", "list")["results"] if c.get("verified")]
    memory.work.close(None, "WontFix", "Left over")
    reproduced = fix_with_proof(memory, files=SHOP | {"check.sh": "exit 0\n"})
    memory.work.new("Invoices lack a number")
    memory.work.run(None, ["true"])
    checked = memory.work.resolve(None, "ConfirmedCodeBug", "Cause")
    cases = [
        (released["id"], released["title"], "reproduced"),
        (reproduced.id, reproduced.title, "reproduced"),
        (checked.id, checked.title, "checked"),
    ]
    with serving() as address, connected() as agent:
        for id, title, strength in cases:
            for command in (
                ("mem", "show", id),
                ("mem", "search", title, "--limit", "1"),
                ("work", "new", "--title", title),
                ("verify", "--trust", id),
            ):
                assert strength in zero(*command).stdout, command
                assert f'"proof_strength": "{strength}"' in json.dumps(zero_json(*command)), command
            assert memory.get(id).verified
            assert agent.call("mem_get_observation", id=id)["proof_strength"] == strength
            assert agent.call("mem_search", query=title)["results"][0]["proof_strength"] == strength
            assert agent.call("work_new", title=title)["similar"][0]["proof_strength"] == strength
            for page in (f"/records/{id}", f"/?q={title.replace(' ', '+')}"):
                with urlopen(address + page) as answer:
                    assert f">{strength}<" in answer.read().decode(), page


def test_a_new_runner_keeps_the_story_the_diff_and_the_signature(memory):
    namesake = {"test_till.py": IN_A_CLASS.replace("CartTest", "TillTest").replace("[]", "[0]")}
    before = fix_with_proof(memory, UNITTEST, files=SHOP | {"test_cart.py": IN_A_CLASS} | namesake)
    write({"test_cart.py": SHOP["test_cart.py"]})
    zero("work", "reprove", before.id, "--", *PYTEST, "-q")
    after = memory.get(before.id)
    assert after.content.partition("## Proof")[0] == before.content.partition("## Proof")[0]
    assert after.fields["signature"] == before.fields["signature"]
    assert (after.diff_file, after.proof_strength) == (before.diff_file, "reproduced")
    assert after.proofs[0].tests == ("test_cart.py::test_empty",)
    assert memory.doctor() == []
    assert verdict(memory).startswith("holds")
    assert "pytest -q" in verdict(memory)
    assert "fails as it did before the fix" in verdict(memory, UNDO)


def test_a_new_proof_must_pass_and_says_when_it_is_weaker(memory):
    case = fix_with_proof(memory)
    with pytest.raises(NoProofError, match="keeps the proof"):
        memory.work.reprove(case.id, ["false"])
    assert memory.get(case.id).proof == case.proof
    said = zero("work", "reprove", case.id, "--", *PYTEST, "-k", "one").stderr
    assert "test_empty, which showed the bug, did not run" in said
    assert memory.get(case.id).proof_strength == "checked"


def test_a_new_proof_settles_that_a_bug_is_mended_in_another_way(memory):
    case = fix_with_proof(memory)
    elsewhere = BROKEN + "\n\ndef mean(prices):\n    return average(prices or [0])\n"
    write({"cart.py": elsewhere, "test_cart.py": SHOP["test_cart.py"].replace("average", "mean")})
    commit_all()
    assert "is not the test that it was" in verdict(memory)
    memory.work.reprove(case.id, PYTEST)
    assert verdict(memory).startswith("holds")


def test_a_checked_case_that_is_reverted_with_its_test(memory):
    before = SHOP | {"test_cart.py": IMPORTS + ONE}
    write(before)
    commit_all()
    memory.work.new("Checkout crashes")
    write(SHOP | FIX)
    memory.work.run(None, PYTEST)
    assert memory.work.resolve(None, "ConfirmedCodeBug", "Cause").proof_strength == "checked"
    assert verdict(memory).startswith("holds")
    assert verdict(memory, before).startswith("regressed")
