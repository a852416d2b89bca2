"""A case's markdown: what the user and the runs said, and what it keeps of its earlier self."""

from itertools import accumulate

from zero_memory.limits import RECORD_BYTES
from zero_memory.model.proof import Proof, proof_line
from zero_memory.model.record import Fields, Record
from zero_memory.model.work import CODE_CHANGE
from zero_memory.text import markdown

SECTIONS = (
    "Root cause",
    "Fix",
    "Proof",
    "Checked",
    "Not found",
    "Conditions",
    "Findings",
    "Ruled out",
)
_NOTES_BYTES = RECORD_BYTES // 8


def case_text(
    description: str, case: Fields, proof: list[Proof], findings: list[str], added: list[str]
) -> str:
    """`added` are sections that people wrote."""
    no_fix = "Not recorded." if case["outcome"] == CODE_CHANGE else "No change."
    texts = (
        case["root_cause"],
        case["fix_summary"] or ("See the diff." if case["files"] else no_fix),
        proof_text(proof),
        markdown.bullets(case.get("checked", ())),
        markdown.bullets(case.get("not_found", ())),
        markdown.bullets(case.get("conditions", ())),
        markdown.bullets(findings),
        markdown.bullets(case.get("ruled_out", ())),
    )
    sections = (f"## {name}\n\n{text}" for name, text in zip(SECTIONS, texts, strict=True) if text)
    return "\n\n".join(filter(None, [description, *sections, *added]))


def within_a_case(notes: list[str]) -> list[str]:
    """The first notes, as far as they fit. All of them stay in their sessions."""
    sizes = accumulate(len(note.encode()) for note in notes)
    kept = [note for note, size in zip(notes, sizes, strict=True) if size <= _NOTES_BYTES]
    more = len(notes) - len(kept)
    return [*kept, f"{more:,} more, in the sessions."] if more else kept


def proof_text(proof: list[Proof]) -> str:
    return markdown.bullets(map(proof_line, proof))


def peoples_text(earlier: Record, reported: str = "") -> tuple[str, list[str]]:
    """The description above the sections that resolving writes, and the sections added to those.

    `reported` is the Work's own description, which may have headings of the same names.
    """
    text = earlier.content.strip()
    opening = reported if text.startswith(reported) else ""
    rest = text.removeprefix(opening)
    headings = [(index, title) for index, level, title in markdown.headings(rest) if level == 2]
    lines = rest.split("\n")
    end = next((index for index, title in headings if title in SECTIONS), len(lines))
    added = (title for index, title in headings if index > end and title not in SECTIONS)
    description = (opening + "\n".join(lines[:end])).strip() or reported
    return description, [f"## {title}\n\n{markdown.section(rest, title)}" for title in added]


def dropped_commands(earlier: Record, proof: list[Proof]) -> list[str]:
    """The commands that verified the earlier case, and were not run again."""
    repeated = {entry.command for entry in proof}
    before = (entry for entry in earlier.proofs if entry.verified_by and entry.command)
    return [str(entry) for entry in before if entry.command not in repeated]
