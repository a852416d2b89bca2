"""Questions about commits and files that several packages ask."""

from collections.abc import Iterable
from pathlib import Path

from zero_memory.errors import InvalidInputError
from zero_memory.git.commands import git_root, may_fetch, names, run, try_run


def head_commit(folder: Path) -> str:
    """Empty outside a repository, and before its first commit."""
    return commit_named(folder, "HEAD") or ""


def commit_named(folder: Path, reference: str) -> str | None:
    if git_root(folder) is None or "\0" in reference:
        return None
    question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")
    found = try_run(folder, *question)
    return found and found.strip()


def require_commit(folder: Path, reference: str) -> str:
    if commit := commit_named(folder, reference):
        return commit
    raise InvalidInputError(f"git knows no commit {reference!r}. Name a branch, tag or commit.")


def changed_since(folder: Path, commit: str, *paths: str) -> list[str]:
    """The tracked files whose work tree state differs from `commit`, if git knows that."""
    if not commit_named(folder, commit):
        return []
    return names(folder, "diff", "--name-only", "--no-renames", "-z", commit, "--", *paths)


def untracked_files(folder: Path) -> list[str]:
    return _listed_files(folder, "--others")


def project_files(folder: Path) -> list[str]:
    """Those that git tracks or would track."""
    return _listed_files(folder, "--cached", "--others")


def _listed_files(folder: Path, *kinds: str) -> list[str]:
    if git_root(folder) is None:
        return []
    return names(folder, "ls-files", *kinds, "--exclude-standard", "-z")


def files_with_all(folder: Path, words: Iterable[str], commit: str = "") -> list[str]:
    """Those that hold each of the words, in a commit or else in the work tree."""
    if git_root(folder) is None:
        return []
    if may_fetch() and commit not in ("", "--cached"):
        # A diff fetches what a partial clone lacks in one request, and grep in one for each file.
        run(folder, "diff", "--shortstat", "--no-renames", "--no-relative", commit, "HEAD", "--")
    patterns = (f"-e{word}" for word in words)
    question = ("grep", "--all-match", "-lzwF", *patterns, commit or "--untracked")
    return [name.removeprefix(f"{commit}:") for name in names(folder, *question, ok=(0, 1))]


def differing_files(folder: Path, *sides: str) -> list[str]:
    """`sides` are as for `git diff`. A renamed file is listed under both of its names."""
    return names(folder, "diff", "--name-only", "--no-renames", "--no-relative", "-z", *sides, "--")


def moved_submodules(folder: Path, *sides: str) -> list[tuple[str, str, str]]:
    """Each one's path, and its commit before and after. The work tree's is empty."""
    shape = ("--raw", "--no-abbrev", "--no-renames", "--no-relative", "-z")
    fields = names(folder, "diff", *shape, "--ignore-submodules=untracked", *sides, "--")
    found = []
    for status, path in zip(fields[::2], fields[1::2], strict=True):
        if status.startswith(":160000 160000"):
            old, new = status.split()[2:4]
            found.append((path, old, new if len(sides) > 1 else ""))
    return found
