"""Sets up one target: plans every file, and writes only if all of them can be edited."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zero_memory.errors import ConflictError, InvalidInputError
from zero_memory.git.repository import git_root
from zero_memory.integrations.setup import git_hook
from zero_memory.integrations.setup.file_edit import FileEdit
from zero_memory.integrations.setup.health import find_zero
from zero_memory.integrations.setup.host_files import HostFile
from zero_memory.integrations.setup.hosts import HOSTS

TARGETS = (*HOSTS, "git", "system-zero")


@dataclass
class SetupReport:
    target: str
    root: Path
    remove: bool
    dry_run: bool
    user: bool = False
    changes: list[FileEdit] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    next_step: str | None = None

    def to_json(self) -> dict[str, Any]:
        changes = [{"path": c.name, "action": c.action, "diff": c.diff()} for c in self.changes]
        return {**vars(self), "root": str(self.root), "changes": changes}


def set_up(
    target: str, start: Path, *, remove: bool, dry_run: bool, user: bool = False
) -> SetupReport:
    if user and target not in HOSTS:
        raise InvalidInputError(
            f"{target} is set up in each repository. --user is for {', '.join(HOSTS)}."
        )
    start = start.resolve()
    root = Path.home() if user else git_root(start) or start
    report = SetupReport(target, root, remove, dry_run, user)
    planned: list[FileEdit] = []
    next_step = None
    if target == "system-zero":
        from zero_memory.integrations.system_zero import install

        report.messages = install.set_up(root, remove=remove, dry_run=dry_run)
    elif target == "git":
        planned, next_step = git_hook.plan(root, remove=remove)
    else:
        host = HOSTS[target]
        if not user and root == Path.home().resolve() and not remove:
            raise InvalidInputError(
                "In your home folder these settings would apply to every project. For that, add "
                "--user. Or run this in a project, after `git init` if it has no repository."
            )
        planned = _plan(host.files(None if user else root), remove=remove)
        next_step = host.next_step_for_user if user else host.next_step
        report.warnings = [said for text, said in host.warnings if _adds(planned, text)]
    report.changes = [change for change in planned if change.action != "none"]
    if not dry_run:
        for change in report.changes:
            change.apply()
    if not remove:
        report.next_step = None if dry_run else next_step
        if find_zero() is None:
            report.warnings.append(
                f"`zero` is not on PATH, so {target} cannot start it. Add its folder to PATH."
            )
    return report


def _adds(changes: list[FileEdit], text: str) -> bool:
    return any((c.after or "").count(text) > (c.before or "").count(text) for c in changes)


def _plan(files: list[HostFile], *, remove: bool) -> list[FileEdit]:
    changes, refusals = [], []
    for file in files:
        try:
            changes.append(file.plan(remove=remove))
        except ConflictError as refusal:
            refusals.append(str(refusal))
    if refusals:
        # Whoever edits one file by hand needs the edits to the others too.
        rest = [f"{c.name} needs this too:\n\n{c.diff()}" for c in changes if c.action != "none"]
        raise ConflictError("\n\n".join([*refusals, *rest, "Nothing was written."]))
    return changes
