import pytest
from helpers import titles, write_case


def test_each_kind_of_record_has_its_section_and_id(examples, memory):
    context = memory.context()
    sections = dict(part.split("\n", 1) for part in context.markdown.split("\n## ")[1:])
    assert "idempotent" in sections["Conventions and preferences"]
    assert "integer cents" in sections["Decisions"]
    assert "partial refunds" in sections["Last session"]
    assert "token refresh" in sections["Recent fixes"]
    assert "Cart is empty" in sections["Ruled out"]
    assert context.omitted == 0
    assert all(f"[{record.id[:8]}]" in context.markdown for record in memory.list())


@pytest.mark.parametrize("budget", [50, 120, 400])
def test_what_the_budget_leaves_out_is_counted(examples, memory, budget):
    context = memory.context(budget=budget)
    assert f"Left out: {13 - len(context.records)} more" in context.markdown


def test_the_limit_counts_records(examples, memory):
    assert len(memory.context(limit=3).records) == 3


def test_a_task_picks_what_bears_on_it(examples, memory):
    picked = titles(memory.context(task="PDF shows wrong letters", budget=300).records)
    assert picked[0] == "Order confirmation PDFs lose accented letters"
    assert "Store money as integer cents" not in picked


def test_only_current_decisions_and_the_last_session_are_shown(store, memory):
    write_case(store, "old", "---\ntitle: Old\ntype: decision\nsuperseded_by: new\n---\n")
    memory.save("Monday", type="summary")
    memory.save("Tuesday", type="summary")
    assert titles(memory.context().records) == ["Tuesday"]


def test_other_projects_stay_out(memory):
    memory.save("Ours", type="decision")
    memory.save("Theirs", type="decision", project="api")
    memory.save("Mine elsewhere", type="preference", project="blog", scope="personal")
    assert titles(memory.context("shop").records) == ["Ours"]
    assert "Mine elsewhere" not in memory.context().markdown
    assert "Mine elsewhere" not in memory.context(task="mine elsewhere").markdown
