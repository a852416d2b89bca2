import json
import shlex

import anyio
import pytest
from fix_helpers import ask, commit
from helpers import commit_all, git, titles, tree, write_case, zero, zero_json

from zero_memory.mcp.server import build_server
from zero_memory.upkeep import review

PAY = """def charge(order, gateway):
    key = order.idempotency_key()
    receipt = gateway.send(order.total, key)
    return receipt.confirmation_number
"""
OTHER = "def greet(name):\n    return f'Good morning, {name}'\n"


def accept_adrs(store, new_title="Jobs"):
    """The second says that it supersedes the first."""
    for number, title, text in ((1, "Queues", ""), (2, new_title, "Supersedes ADR-0001.")):
        fields = {"title": title, "type": "decision", "source": f"adr:docs/000{number}-a.md"}
        write_case(store, f"adr-{number}", f"---\n{json.dumps(fields)}\n---\n{text}\n")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Supersedes [1. Queues](0001-queues.md)", True),
        ("This decision supersedes ADR-0001.", True),
        ("Partly supersedes ADR-0001.", False),
        ("This supersedes ADR 1 for the importer.", False),
        ("Amends [1. Queues](0001-queues.md)", False),
    ],
)
def test_an_adr_that_is_superseded_but_still_accepted(repo, memory, said, expected):
    (folder := repo / "docs" / "adr").mkdir(parents=True)
    (old := folder / "0001-queues.md").write_text("# 1. Queues\n\n## Status\n\nAccepted\n")
    (folder / "0002-jobs.md").write_text(f"# 2. Jobs\n\n## Status\n\nAccepted\n\n{said}\n")
    commit_all()
    memory.capture_git()
    found = memory.review().contradictions
    assert [titles(each.records) for each in found] == [["Jobs", "Queues"]] * expected
    for each in found:
        zero("mem", *each.arguments)
    old.write_text(old.read_text() + "\nA later remark.\n")
    memory.capture_git()
    assert memory.review().contradictions == []


def test_each_command_settles_its_suggestion(repo, store, memory, about_pay):
    accept_adrs(store)
    for name in ("Redis", "MySQL"):
        memory.save("Customers are charged twice", f"The retry resent it, says {name}.", "bugfix")
    (repo / "pay.py").unlink()
    commit_all()
    for [found] in ask("review").suggestions.values():
        zero(*shlex.split(found.command)[1:])
    assert not any(memory.review().suggestions.values())
    memory.restore(about_pay.id)
    assert len(memory.review().gone) == 1
    memory.merge(about_pay.id, [memory.save("Greet once", type="decision", files=["shop.py"]).id])
    assert memory.review().gone == []


def test_the_command_retires_the_older_decision_and_nothing_is_changed(store, memory):
    accept_adrs(store, "Use PostgreSQL for jobs; it's $(cheap)")
    old, new = memory.get("adr-1"), memory.get("adr-2")
    memory.inbox.propose("A guess", source="test")
    before = tree(store)
    shown = zero_json("review")
    [found] = shown["contradictions"]
    retire = ["zero", "mem", "retire", old.short_id, "--why", f"Replaced by: {new.title}"]
    assert shlex.split(found["command"]) == [*retire, "--by", new.short_id]
    assert (titles(shown["results"]), shown) == (["A guess"], memory.review().to_json())
    assert found["command"] in zero("review").stdout
    assert tree(store) == before


def case(store, name, title, cause, **keys):
    fields = {"title": title, "type": "case", "root_cause": cause} | keys
    write_case(store, name, f"---\n{json.dumps(fields)}\n---\n{cause}\n")


def groups(memory):
    return sorted(sorted(r.id for r in found.records) for found in memory.review().duplicates)


def test_duplicates_by_words_by_failure_by_cause_and_by_commit(store, memory):
    key = "The idempotency key was made anew for each attempt"
    failed = {"tests": ["test_tax.py::test_rate"], "failures": [{"error": "KeyError"}]}
    for name in "abc":
        case(store, name, "Customers are charged twice", f"{key} ({name})")
    case(store, "other-cause", "Customers are charged twice", "A double click sent two forms")
    case(store, "merged", "Customers are charged twice", key, merged_into="a")
    case(store, "d", "Tax crashes", "Norway is missing from the rate table", signature=failed)
    case(store, "e", "No invoice", "The rate table lost Norway again", signature=failed)
    case(store, "same-test", "Checkout fails", "Currency codes were lower case", signature=failed)
    case(store, "f", "Mail is late", "The queue worker sleeps between batches", files=["mail.py"])
    case(store, "g", "Slow resets", "A queue worker sleeps between batches", files=["mail.py"])
    case(store, "h", "One", "Locks", fix_commit="ab" * 20)
    case(store, "i", "Two", "Threads", fix_commit="ab" * 20)
    assert groups(memory) == [["a", "b", "c"], ["d", "e"], ["f", "g"], ["h", "i"]]
    limited = memory.review(limit=1)
    assert (len(limited.duplicates), limited.omitted) == (1, 3)


@pytest.mark.parametrize(
    "said",
    [
        ("Upgrade jackson databind to 2.14", "Upgrade jackson databind to 2.14.3"),
        ("Add a gzip compressor codec", "Add more for the gzip compressor codec tests"),
        ("Export of invoices crashes", "Import of invoices crashes"),
        ("Converting JSON to YAML fails", "Converting YAML to JSON fails"),
        ("Password reset mail is sent", "Password reset mail is not sent"),
        ("Use Redis for sessions", "Never use Redis for sessions"),
        ("Prefer composition over inheritance", "Prefer inheritance over composition"),
        ("Sessions expire after 30 minutes", "Sessions expire after 30 hours"),
    ],
)
def test_siblings_are_no_duplicates(memory, said):
    for title in said:
        memory.save(title, "See the long discussion in the tracker.", "bugfix")
    assert groups(memory) == []


@pytest.fixture
def about_pay(repo, memory):
    (repo / "pay.py").write_text(PAY)
    (repo / "shop.py").write_text(OTHER)
    commit_all("Start")
    return memory.save("Keys come from orders", type="decision", files=["pay.py"])


def test_a_deleted_file_is_gone_also_after_a_move(repo, memory, about_pay, monkeypatch):
    memory.save("Greet and charge", files=["pay.py", "shop.py"])
    memory.save("Remove the old gateway", type="decision", files=["pay.py"])
    memory.save("On another branch", PAY, files=["never.py"])
    git("mv", "pay.py", "billing.py")
    commit_all()
    (repo / "billing.py").unlink()
    assert memory.review().gone == []
    commit_all()
    [found] = memory.review().gone
    assert found.records[0].id == about_pay.id
    assert (
        f"pay.py was moved, and billing.py was deleted in {git('rev-parse', 'HEAD')[:8]}"
        in found.evidence
    )
    monkeypatch.setattr(review, "_TIMEOUT_SECONDS", -1)
    assert "not looked at" in memory.review().gaps[0]
    assert memory.review(None).gone == [found]


@pytest.mark.parametrize(
    "files",
    [
        {"billing/charge.py": PAY},
        {"keys.py": PAY[:70], "receipts.py": PAY[70:] + OTHER * 2},
        {"pay/cards.py": "VISA = 4\n"},
        {"pay.ts": "export const charge = () => 1\n"},
    ],
)
def test_a_file_that_was_moved_split_or_ported_is_not_gone(memory, about_pay, files):
    commit("Tidy", {"pay.py": None} | files)
    assert memory.review().gone == []


@pytest.mark.parametrize("moves", [False, True])
def test_a_folder_is_gone_unless_it_was_renamed(repo, memory, moves):
    commit("Start", {"pay/charge.py": PAY, "shop.py": OTHER})
    memory.save("Keys come from orders", type="decision", files=["pay"])
    git("rm", "-r", "pay")
    commit("Tidy", {"billing/charge.py": PAY} if moves else {})
    assert len(memory.review().gone) == (0 if moves else 1)


def test_a_record_that_came_after_the_deletion_is_not_offered(store, memory):
    commit("Start", {"pay.py": PAY, "shop.py": OTHER})
    deletion = commit("Tidy", {"pay.py": None})
    case(store, "after", "Payments left", "A vendor has them", files=["pay.py"], commit=deletion)
    case(store, "squashed", "Keys repeat", "They were random", files=["pay.py"], commit="ab" * 20)
    assert [found.records[0].id for found in memory.review().gone] == ["squashed"]


@pytest.mark.parametrize(
    ("files", "is_gone"),
    [
        ({"pay.py": None}, True),
        ({"pay.py": OTHER}, True),
        ({"pay.py": None, "shop.py": OTHER * 9 + PAY}, False),
        ({"pay.py": OTHER, "shop.py": "def charge(cart):\n    return cart.pay()\n"}, False),
    ],
)
def test_a_fix_is_followed_to_where_its_function_went(repo, memory, files, is_gone):
    random = PAY.replace("order.idempotency_key()", "random()")
    commit("Start", {"pay.py": random, "shop.py": OTHER * 9})
    commit("Fix double billing\n\nRoot cause: the key was random", {"pay.py": PAY})
    memory.capture_git()
    commit("Tidy", files)
    assert bool(memory.review().gone) == is_gone


def test_a_fix_on_another_branch_is_not_gone(store, memory):
    commit("Start", {"pay.py": OTHER})
    git("switch", "--create", "payments")
    commit("Charge", {"pay.py": OTHER + PAY.replace("order.idempotency_key()", "random()")})
    fix = commit("Fix double billing", {"pay.py": OTHER + PAY})
    git("switch", "-")
    case(store, "a", "Double billing", "The key was random", fix_commit=fix, files=["pay.py"])
    assert (memory.show("a").fix.state, memory.review().gone) == ("gone", [])


def test_a_fix_whose_function_was_removed_is_gone(repo, memory):
    (repo / "pay.py").write_text(OTHER + PAY.replace("order.idempotency_key()", "random()"))
    commit_all("Start")
    (repo / "pay.py").write_text(OTHER + PAY)
    commit_all("Fix double billing\n\nRoot cause: the key was random")
    memory.capture_git()
    (repo / "pay.py").write_text(OTHER + PAY.replace("def charge", "def bill"))
    commit_all()
    assert memory.review().gone == []
    (repo / "pay.py").write_text(OTHER + PAY)
    commit_all()
    (repo / "pay.py").write_text(OTHER)
    assert memory.review().gone == []
    (repo / "billing.py").write_text(PAY)
    commit_all()
    (repo / "billing.py").unlink()
    assert memory.review().gone == []
    commit_all()
    removal = "was removed from pay.py, and is found nowhere else."
    assert memory.review().gone[0].evidence == f"charge, which it fixed, {removal}"


def test_an_agent_reviews(store, memory):
    server = build_server(memory)

    def call(action, id=""):
        arguments = {"action": action, "id": id}
        return anyio.run(server.call_tool, "mem_review", arguments).structured_content

    guess = memory.inbox.propose("Use npm", "It is installed.", "decision", source="test")
    accept_adrs(store)
    assert call("list")["results"][0]["content"] == "It is installed."
    call("drop", guess.id)
    assert titles(call("dropped")["results"]) == ["Use npm"]
    call("undo", guess.id)
    assert call("accept", guess.id)["action"] == "created"
    assert call("list")["contradictions"] == memory.review().to_json()["contradictions"] != []
    [tool] = (tool for tool in anyio.run(server.list_tools) if tool.name == "mem_review")
    assert len(tool.model_dump_json(exclude_none=True)) < 600
