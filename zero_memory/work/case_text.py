"""The markdown of a case, put together from what the user and the runs said."""

from collections.abc import Iterable

from zero_memory.model.record import Fields
from zero_memory.work import evidence

_VERIFIED_BY = {
    evidence.BY_RUN: "Verified by a recorded run",
    evidence.BY_REPORT: "Verified by a JUnit report",
    evidence.BY_ATTESTATION: "Attested by the user",
}


def case_text(description: str, case: Fields, findings: list[str]) -> str:
    sections = {
        "Root cause": case["root_cause"],
        "Fix": case["fix_summary"] or ("See the diff." if case["files"] else "No change."),
        "Proof": _bullets(map(proof_line, case["proof"])),
        "Checked": _bullets(case.get("checked", ())),
        "Not found": _bullets(case.get("not_found", ())),
        "Conditions": _bullets(case["conditions"]),
        "Findings": _bullets(findings),
        "Ruled out": _bullets(case["ruled_out"]),
    }
    parts = [description, *(f"## {name}\n\n{text}" for name, text in sections.items() if text)]
    return "\n\n".join(filter(None, parts))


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
