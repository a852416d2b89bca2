import pytest
from helpers import found, titles, write_case

from zero_memory import Memory
from zero_memory.errors import InvalidInputError


@pytest.mark.parametrize(
    "query",
    [
        "C++",
        "2.14.1",
        "token cache",
        "token_cache",
        "TokenCache",
        "vault.rs",
        "NOT NULL constraint failed",
        "O(n+m)",
        "configuracion",
        "内存泄漏",
        "漏",
        "why does the binding keep leaking",
    ],
)
def test_identifiers_and_scripts_are_found(examples, memory, query):
    memory.save(
        "TokenCache leaks in the C++ binding",
        "src/vault.rs in v2.14.1 is O(n+m). NOT NULL constraint failed. "
        "Configuración. 服务内存泄漏了",
    )
    assert memory.search(query)[0].title == "TokenCache leaks in the C++ binding"


def test_a_whole_identifier_beats_its_parts(memory):
    for title in ("The C build", "The C# build", "The C++ build"):
        memory.save(title)
    assert found("C++")[0] == "The C++ build"
    assert found("c#")[0] == "The C# build"
    memory.save("Vault keys expire", "The vault rotates them.")
    memory.save("Slow start", "See vault.rs")
    assert found("vault.rs") == ["Slow start", "Vault keys expire"]


@pytest.mark.parametrize(
    "query", ["NOT AND x", '"', "(", "*", "a:b", "", "\0", "\udc80", "x" * 10**5]
)
def test_any_text_is_a_query(memory, query):
    memory.save("Unrelated")
    assert memory.search(query) == []


def test_a_query_of_stop_words_still_works(memory):
    memory.save("no")
    assert found("no") == ["no"]


@pytest.mark.parametrize(
    ("language", "title", "query"),
    [
        ("english", "Retrying uploads", "retried upload"),
        ("spanish", "Las migraciones fallaron", "migración"),
    ],
)
def test_stemming_follows_the_setting(store, memory, language, title, query):
    memory.init(language=language)
    memory.save(title)
    assert titles(memory.recall(query, "x")) == [title]
    (store / "config.toml").write_text('format = 1\nlanguage = "none"\n')
    assert memory.recall(query, "x") == []


def test_title_root_cause_and_fix_outweigh_the_text(store):
    write_case(store, "text", "---\ntitle: Alpha\nroot_cause: Other\n---\nA deadlock\n")
    write_case(store, "title", "---\ntitle: Deadlock\nroot_cause: Other\n---\nA thing\n")
    write_case(store, "cause", "---\ntitle: Beta\nroot_cause: Deadlock\n---\nA thing\n")
    write_case(store, "fix", "---\ntitle: Gamma\n---\nA thing\n\n## Fix\n\nDeadlock\n")
    order = found("deadlock")
    assert (order[0], order[-1], len(order)) == ("Deadlock", "Alpha", 4)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"type": "decision"}, ["b"]),
        ({"type": ["decision", "case"]}, ["a", "b"]),
        ({"project": "api"}, ["b"]),
        ({"project": "shop"}, ["a"]),
        ({"outcome": "wont fix"}, ["a"]),
        ({"tags": ["x", "Y"]}, ["a"]),
        ({"scope": "personal"}, []),
        ({"since": "2026-02-01"}, ["b"]),
        ({"until": "2026-03-01"}, ["a", "b"]),
        ({"until": "2026-02-28"}, ["a"]),
    ],
)
def test_filters(store, memory, filters, expected):
    write_case(store, "a", "---\noutcome: WontFix\nresolved: 2026-01-05\ntags: x, y\n---\ncache")
    write_case(
        store,
        "b",
        "---\ntype: decision\nproject: api\ntags: x\nupdated: 2026-03-01T18:00:00Z\n---\ncache",
    )
    assert sorted(hit.id for hit in memory.search("cache", **filters)) == expected
    assert sorted(record.id for record in memory.list(**filters)) == expected


def test_a_bad_date_filter_says_what_to_write(memory):
    with pytest.raises(InvalidInputError, match="YYYY-MM-DD"):
        memory.search("x", since="last spring")


def test_the_snippet_shows_and_marks_the_match(memory):
    memory.save("Long", "filler words " * 500 + "the pool was exhausted " + "more text " * 500)
    [hit] = memory.search("exhausting pools")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["pool", "exhausted"]
    assert len(hit.snippet) < 250


def test_newest_first_is_chosen_among_good_matches(store, memory):
    for day, title in enumerate(["Auth timeout", "Timeout in the auth proxy", "Mail timeout"], 1):
        write_case(store, f"r{day}", f"---\ntitle: {title}\ncreated: 2026-01-0{day}\n---\n")
    assert found("auth timeout", sort="newest") == ["Timeout in the auth proxy", "Auth timeout"]


def test_pages_neither_overlap_nor_skip(store):
    for number in range(70):
        write_case(store, f"r{number}", f"# Cache {'miss ' * (number % 7)}{number}\n")
    memory = Memory.open()
    pages = [
        hit.id for start in range(0, 80, 20) for hit in memory.search("cache", 20, offset=start)
    ]
    assert pages == [hit.id for hit in memory.search("cache", 100)]
    assert len(set(pages)) == 70


def test_related_records_are_found_by_what_they_share(memory):
    unique = " ".join(f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdef")
    first = memory.save("Checkout crashes on a free order", unique)
    memory.save("Checkout crashes on a free gift order")
    assert titles(memory.related(first)) == ["Checkout crashes on a free gift order"]


def test_a_dead_end_in_a_snippet_is_called_one(store, memory):
    write_case(store, "a", "# Slow login\n\nText.\n\n## Ruled out\n\n- The proxy\n")
    assert memory.search("proxy")[0].snippet == "Ruled out: - The proxy"
