"""The inbox, with the suggestions of `review`."""

import pytest
from helpers import commit_all
from playwright.sync_api import expect

from web.browsing import button, press, region, visit


@pytest.mark.parametrize("verdict", ["Drop", "Accept"])
def test_a_double_click_decides_one_guess_and_its_undo_is_in_place(memory, page, verdict):
    for guess in ("Use cents", "Try again"):
        memory.inbox.propose(guess, source="git")
    visit(page, "/inbox")
    first = page.get_by_role("form", name="Try again")
    place = button(first, verdict).bounding_box()
    for count in (1, 2):
        page.mouse.move(place["x"] + 9, place["y"] + 9)
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(300)
    expect(button(first, "Undo")).to_be_visible()
    assert [guess.title for guess in memory.inbox.list()] == ["Use cents"]
    assert button(first, verdict).bounding_box() == place
    button(first, "Undo").dblclick()
    expect(button(first, verdict)).to_be_enabled()
    assert (len(memory.inbox.list()), memory.list()) == (2, [])


def test_a_guess_is_accepted_as_edited_and_a_dropped_one_is_brought_back_later(memory, page):
    for guess in ("Use cents", "Try again"):
        memory.inbox.propose(guess, source="git")
    page.goto("/inbox")
    button(page.get_by_role("form", name="Try again"), "Drop").click()
    kept = page.get_by_role("form", name="Use cents")
    kept.get_by_label("Title").fill("Store money as cents")
    kept.get_by_label("Type").select_option("decision")
    button(kept, "Accept").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [(r.title, r.type) for r in memory.list()] == [("Store money as cents", "decision")]
    page.reload()
    page.get_by_text("1 dropped").click()
    press(page, "Bring back")
    assert [guess.title for guess in memory.inbox.list()] == ["Try again"]


def test_a_suggestion_is_followed_and_undone(repo, memory, page):
    for title_ in ("Store money as integer cents", "Store all money as integer cents"):
        memory.save(title_, "Floats lose cents in long sums.", "decision")
    (repo / "fax.py").write_text("def send():\n    pass\n")
    commit_all()
    fax = memory.save("Faxes are sent twice", "The line drops.", "discovery", files="fax.py")
    (repo / "fax.py").unlink()
    commit_all()
    page.goto("/inbox")
    twins, gone = region(page, "Likely duplicates"), region(page, "About code that is gone")
    button(twins, "Merge into the first").click()
    button(gone, "Retire it").click()
    expect(button(page, "Undo")).to_have_count(2)
    assert (len(memory.list()), memory.get(fax.id).retired) == (2, True)
    for part in (twins, gone):
        button(part, "Undo").click()
    expect(button(page, "Undo")).to_have_count(0)
    assert (len(memory.list()), memory.get(fax.id).retired) == (3, False)


@pytest.mark.parametrize("since", ["retired", "merged elsewhere"])
def test_an_older_undo_reverses_no_later_decision(memory, page, since):
    for title_ in ("Store money as integer cents", "Store all money as integer cents"):
        memory.save(title_, "Floats lose cents in long sums.", "decision")
    page.goto("/inbox")
    twins = region(page, "Likely duplicates")
    button(twins, "Merge into the first").click()
    expect(button(twins, "Undo")).to_be_visible()
    [merged] = memory.list()[0].merged
    memory.restore(merged.id)
    if since == "retired":
        decided = memory.retire(merged.id, "We use decimals")
    else:
        memory.merge(memory.save("Prices").id, merged.id)
        decided = memory.get(merged.id)
    button(twins, "Undo").click()
    expect(twins.get_by_role("alert")).to_contain_text("Nothing was undone")
    assert memory.get(merged.id).version == decided.version
