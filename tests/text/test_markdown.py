"""Sections and code fences are where CommonMark has them."""

import pytest

from zero_memory.text import markdown


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("## Fix\n\nRound.\n\n## Proof\n\nRan.", "Round."),
        ("## fix: ##\r\nRound.\r\n# Next", "Round."),
        ("## Fix\n\n### How\nRound.", "### How\nRound."),
        ("## Fix\n```\n# comment\n```\n## Next", "```\n# comment\n```"),
        ("## Fix\nFAIL: test\n------\nmore", "FAIL: test\n------\nmore"),
        ("## Fix\n- Run\n  # make", "- Run\n  # make"),
        ("- ```\n  code\n  ```\n\n## Fix\nRound.", "Round."),
        ("50%\r100%\n## Fix\nRound.", "Round."),
        ("~~~\n## Fix\nquoted\n~~~", ""),
        ("    ## Fix\n    quoted", ""),
        ("## Fixtures\nNone.", ""),
    ],
)
def test_a_section(text, fix):
    assert markdown.section(text, "Fix") == fix


def test_a_fence_in_a_list_is_no_prose():
    text = "1. Run:\n\n    ```\n    make\n    ```\nDone"
    assert [line for _, line in markdown.prose_lines(text)] == ["1. Run:", "", "Done"]
