"""What the pages compute, without a browser."""

import pytest

from zero_memory.web.pages.chart import outcome_chart
from zero_memory.web.pages.listing import log_listing
from zero_memory.web.pages.prose import prose


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("# Top", "<h2>Top</h2>"),
        ("{{name}} and {code}", "<p>{{name}} and {code}</p>"),
        ("`{code}` to `{code}`", "<p><code>{code}</code> to <code>{code}</code></p>"),
        ("```\n{code}x{code}\n```", "<pre><code>{code}x{code}\n</code></pre>"),
        ("{code}\n```\n{code}", "<pre><code>```\n</code></pre>"),
        (
            "(https://a.invalid/b).",
            '<p>(<a href="https://a.invalid/b">https://a.invalid/b</a>).</p>',
        ),
        ("![c](https://a.invalid/c)", '<p><a href="https://a.invalid/c">Image: c</a></p>'),
        ("[a](data:text/html,b)", "<p>[a](data:text/html,b)</p>"),
        (
            "Traceback (most recent call last):\n  in __init__\nKeyError",
            "<pre><code>Traceback (most recent call last):\n  in __init__\nKeyError\n</code></pre>",
        ),
    ],
)
def test_markdown(text, html):
    assert prose(text).strip() == html


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("h2. {color:red}Steps{color}", "<h3>Steps</h3>"),
        (" # one", "<ol>\n<li>one</li>\n</ol>"),
        ("[PR|https://a.invalid/1]", '<p><a href="https://a.invalid/1">PR</a></p>'),
        ("{quote}no{quote}", "<blockquote>\n<p>no</p>\n</blockquote>"),
        ("{code}\nnever {{closed}}", "<pre><code>never {{closed}}\n</code></pre>"),
    ],
)
def test_jira_markup(text, html):
    assert prose(text, from_jira=True).strip() == html


def test_one_endless_line_is_cut():
    listing = log_listing("x" * 10_000)
    assert ([line.text for line in listing.lines], listing.is_cut) == (["x" * 500 + "…"], True)


def test_the_chart_keeps_empty_months_and_counts_a_long_history_in_years():
    short = outcome_chart({"2025-11": {"A": 1}, "2026-01": {"A": 1, "B": 3}})
    assert [bar.period for bar in short.bars][-3:] == ["2025-11", "2025-12", "2026-01"]
    assert short.bars[-1].slices == [("B", 3, 24, 72), ("A", 1, 0, 24)]
    long = outcome_chart({"2020-01": {"A": 1}, "2020-05": {"A": 2}, "2022-01": {"A": 1}})
    assert ([bar.period for bar in long.bars], long.tallest) == (["2020", "2021", "2022"], 3)
