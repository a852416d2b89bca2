"""Work, sessions and proof as people read them."""

from collections.abc import Sequence

from zero_memory.cli.output import counted, plain, styled
from zero_memory.cli.views import INDENT, hit_text
from zero_memory.model.proof import Event, proof_line
from zero_memory.model.record import Fields, Record
from zero_memory.model.results import Similar
from zero_memory.model.work import ATTACHMENT, RUN, Session, Work
from zero_memory.text.markdown import one_line


def similar_text(cases: Sequence[Similar]) -> str:
    blocks = [styled("Similar cases", bold=True) if cases else "No similar cases."]
    for case in cases:
        lines = [hit_text(case), f"Resolved as: a {case.kind}", *proof_lines(case)]
        for session in case.sessions:
            dead_ends = [f"ruled out: {text}" for text in session["ruled_out"]]
            said = [session["summary"], *session["findings"], *dead_ends]
            text = "; ".join(filter(None, said)) or counted(len(session["proof"]), "proof file")
            lines.append(plain(f"Session {session['id']}: {one_line(text, 300)}"))
        blocks.append(f"\n{INDENT}".join(lines))
    return "\n\n".join(blocks)


def proof_lines(record: Record) -> list[str]:
    return [plain(proof_line(entry)) for entry in record.proofs]


def work_row(work: Work) -> str:
    effort = f"{counted(len(work.sessions), 'session')}, {_duration(work.duration_seconds)}"
    name = f"{styled(work.short_id, fg='yellow')}  {work.status:11}  {plain(work.title)}"
    return f"{name}  {styled(effort, dim=True)}"


def session_text(session: Session) -> str:
    started = f"{session.started[:16].replace('T', ' ')} UTC"
    facts = [started, _duration(session.duration_seconds), session.state]
    parts = [
        styled(session.id, bold=True),
        styled(", ".join(facts), dim=True),
        plain(session.summary),
    ]
    return "  ".join(filter(None, parts))


def event_text(event: Fields) -> str:
    kind = event.get("kind")
    if kind not in (RUN, ATTACHMENT):
        return plain(f"{kind}: {event.get('text')}")
    facts = [
        f"{Event.from_fields(event)} exited {event.get('exit_code')}"
        if kind == RUN
        else str(event.get("type"))
    ]
    facts += [f"{event[key]} {key}" for key in ("passed", "failed") if event.get(key)]
    if event.get("passed") == event.get("failed") == 0:
        facts.append("no test ran, so it proves nothing")
    return plain(
        f"{', '.join(facts)}{', attested' if event.get('attested') else ''} ({event.get('file')})"
    )


def _duration(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min" if minutes else f"{seconds} s"
