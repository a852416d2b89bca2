"""The markdown of a case, put together from what the user and the runs said."""

from collections.abc import Iterable

from zero_memory.model.record import Fields
from zero_memory.model.work import CODE_CHANGE
from zero_memory.work import evidence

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
_VERIFIED_BY = {
    evidence.BY_RUN: "Verified by a recorded run",
    evidence.BY_REPORT: "Verified by a JUnit report",
    evidence.BY_ATTESTATION: "Attested by the user",
}


def case_text(description: str, case: Fields, findings: list[str], added: list[str]) -> str:
    """`added` are sections that people wrote."""
    no_fix = "Not recorded." if case["outcome"] == CODE_CHANGE else "No change."
    texts = (
        case["root_cause"],
        case["fix_summary"] or ("See the diff." if case["files"] else no_fix),
        _bullets(map(proof_line, case["proof"])),
        _bullets(case["checked"]),
        _bullets(case["not_found"]),
        _bullets(case["conditions"]),
        _bullets(findings),
        _bullets(case["ruled_out"]),
    )
    sections = (f"## {name}\n\n{text}" for name, text in zip(SECTIONS, texts, strict=True) if text)
    return "\n\n".join(filter(None, [description, *sections, *added]))


def proof_line(entry: Fields) -> str:
    facts = (
        [f"{evidence.describe(entry)} exited {entry.get('exit_code')}"]
        if "command" in entry
        else []
    )
    facts += [f"{entry[key]} {key}" for key in ("passed", "failed") if entry.get(key)]
    facts += ["failed before"] if entry.get("failed_before") else []
    label = _VERIFIED_BY.get(str(entry.get("verified_by")), "Evidence")
    return f"{label}: {', '.join(facts) or entry.get('type')} ({entry.get('file')})"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join("- " + item.replace("\n", "\n  ") for item in items)
