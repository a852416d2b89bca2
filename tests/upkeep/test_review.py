import json
import shlex

import anyio
import pytest
from helpers import commit_all, git, titles, tree, write_case, zero, zero_json

from zero_memory import Record
from zero_memory.mcp.server import build_server
from zero_memory.upkeep import review
from zero_memory.upkeep.contradictions import Contradictions

PAY = """def charge(order, gateway):
    key = order.idempotency_key()
    receipt = gateway.send(order.total, key)
    return receipt.confirmation_number
"""
OTHER = "def greet(name):\n    return f'Good morning, {name}'\n"


def clash(*said):
    records = [Record({"id": str(n), "title": title}, "") for n, title in enumerate(said)]
    return bool(Contradictions(records).find())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use Redis for sessions", "Use PostgreSQL for sessions"),
        ("Use Redis for sessions", "Never use Redis for sessions"),
        ("Use Redis for sessions", "Sessions are stored in Postgres, because we run it"),
        ("Use Redis for sessions", "Avoid Redis"),
        ("Use Stripe for payments", "We use Adyen for payments"),
        ("Use npm", "Use pnpm"),
        ("Prefer composition over inheritance", "Prefer inheritance over composition"),
        ("Use moment for dates", "Replace moment with dayjs for dates"),
        ("Sessions expire after 30 minutes", "Sessions expire after 2 hours"),
        ("Commit the lock file", "Don't commit the lock file"),
        ("Enable strict mode", "Disable strict mode"),
        ("Prices are in cents", "Prices are floats"),
        ("use-redis-for-sessions", "use-mysql-for-sessions"),
    ],
)
def test_decisions_that_contradict(one, other):
    assert clash(one, other)
    assert clash(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use Redis for sessions", "Use Redis for caching"),
        ("Use Redis for sessions", "Never use PostgreSQL for sessions"),
        ("Use Redis for sessions", "Never use Redis for orders"),
        ("Use Redis for sessions", "Use secure cookies for sessions"),
        ("Use Redis for sessions", "Use Redis Cluster for sessions"),
        ("Use Redis for sessions", "Use SQLite for sessions in tests"),
        ("Use Redis for sessions", "Should we use MySQL for sessions?"),
        ("Use Postgres for orders", "Use PostgreSQL for orders"),
        ("Use Redis", "Use PostgreSQL"),
        ("Use Docker for deployment", "Use Terraform for deployment"),
        ("Run the tests on Linux", "Run the tests on Windows"),
        ("Use UTC in Redis", "Use UTC in PostgreSQL"),
        ("Support Python 3.11", "Support Python 3.12"),
        ("Sessions expire after 60 minutes", "Sessions expire after 1 hour"),
        ("Use pnpm instead of npm", "Never use npm"),
    ],
)
def test_decisions_that_can_both_hold(one, other):
    assert not clash(one, other)
    assert not clash(other, one)


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("Use Celery to send mail", "Remove the Celery library", True),
        ("Use Celery to send mail", "Use Dramatiq instead of Celery", True),
        ("Use Celery to send mail", "Remove Celery from the importer", False),
        ("Use Celery to send mail", "Use cron instead of Celery for reports", False),
        ("Store drafts before handing them to Celery", "Remove Celery", False),
    ],
)
def test_a_later_decision_gives_up_an_earlier_choice(older, newer, expected):
    assert clash(older, newer) == expected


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


def test_each_command_settles_its_suggestion(repo, memory, about_pay):
    for name in ("Redis", "MySQL"):
        memory.save(f"Use {name} for sessions", type="decision")
        memory.save("Customers are charged twice", f"The retry resent it, says {name}.", "bugfix")
    (repo / "pay.py").unlink()
    commit_all()
    for [found] in memory.review().suggestions.values():
        zero(*shlex.split(found.command)[1:])
    assert not any(memory.review().suggestions.values())
    memory.restore(about_pay.id)
    assert len(memory.review().gone) == 1
    memory.merge(about_pay.id, [memory.save("Greet once", type="decision", files=["shop.py"]).id])
    assert memory.review().gone == []


def test_the_command_retires_the_older_decision_and_nothing_is_changed(store, memory):
    old = memory.save("Use Redis for sessions", type="decision")
    new = memory.save("Use PostgreSQL for sessions; it's $(cheap)", type="decision")
    write_case(store, "x", "---\ntype: decision\nstatus: superseded\n---\n# Use MySQL for sessions")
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
    assert f"pay.py was deleted in {git('rev-parse', 'HEAD')[:8]}" in found.evidence
    monkeypatch.setattr(review, "_TIMEOUT_SECONDS", -1)
    assert "not looked at" in memory.review().gaps[0]
    assert memory.review(None).gone == [found]


@pytest.mark.parametrize(
    ("name", "text", "in_two_commits"),
    [
        ("billing/charge.py", PAY, False),
        ("billing/charge.py", PAY, True),
        ("shop.py", OTHER + PAY, False),
        ("pay.ts", "export const charge = () => 1\n", False),
    ],
)
def test_moved_code_is_not_gone(repo, memory, about_pay, name, text, in_two_commits):
    (repo / "pay.py").unlink()
    if in_two_commits:
        commit_all()
    (repo / name).parent.mkdir(exist_ok=True)
    (repo / name).write_text(text)
    commit_all()
    assert memory.review().gone == []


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
    removal = f"was removed from billing.py in {git('rev-parse', 'HEAD')[:8]}."
    assert memory.review().gone[0].evidence == f"charge, which it fixed, {removal}"


def test_an_agent_reviews(memory):
    server = build_server(memory)

    def call(action, id=""):
        arguments = {"action": action, "id": id}
        return anyio.run(server.call_tool, "mem_review", arguments).structured_content

    guess = memory.inbox.propose("Use npm", "It is installed.", "decision", source="test")
    memory.save("Use pnpm", type="decision")
    assert call("list")["results"][0]["content"] == "It is installed."
    call("drop", guess.id)
    assert titles(call("dropped")["results"]) == ["Use npm"]
    call("undo", guess.id)
    assert call("accept", guess.id)["action"] == "created"
    assert call("list")["contradictions"] == memory.review().to_json()["contradictions"] != []
    [tool] = (tool for tool in anyio.run(server.list_tools) if tool.name == "mem_review")
    assert len(tool.model_dump_json(exclude_none=True)) < 600
