"""Commits memory files, and nothing else that the user has staged or changed."""

import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from zero_memory.errors import GitError, ZeroMemoryError
from zero_memory.git import run
from zero_memory.git.repository import git_root
from zero_memory.model.vocabulary import SUBJECT_PREFIX

if TYPE_CHECKING:
    import git

_IN_PROGRESS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


class CommitError(ZeroMemoryError):
    code = "commit_failed"


def commit_files(store: Path, paths: Collection[Path], config: Path, subject: str) -> bool:
    """Commit `paths`, and `config` if git does not know it yet. False if nothing differs."""
    root = git_root(store)
    if root is None:
        raise CommitError(f"{store} is not in a git repository. Run `git init` to start one.")
    try:
        import git
    except ImportError:
        raise CommitError("git is not on the PATH. Install it.") from None
    try:
        folders = run(root, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
        git_folder, common_folder = (root / folder for folder in folders)
        _refuse_mid_operation(git_folder)
        client = git.Git(root)
        client.update_environment(**_own_repository(root, git_folder, common_folder))
        return _commit(client, root, store, paths, config, SUBJECT_PREFIX + subject)
    except git.GitCommandError as error:
        raise CommitError(_explained(f"{error.stderr}{error.stdout}")) from None
    except GitError as error:
        raise CommitError(str(error)) from None
    except (git.GitError, OSError, ValueError) as error:
        raise CommitError(f"git cannot open {root} ({error!r}). Check `git status`.") from None


def _own_repository(root: Path, git_folder: Path, common_folder: Path) -> dict[str, str]:
    """Overrides what a hook or an alias has passed down, since GitPython cannot unset it."""
    places = {
        "GIT_DIR": git_folder,
        "GIT_WORK_TREE": root,
        "GIT_COMMON_DIR": common_folder,
        "GIT_INDEX_FILE": git_folder / "index",
        "GIT_OBJECT_DIRECTORY": common_folder / "objects",
    }
    is_inherited = any(name in os.environ for name in places)
    return {name: str(path) for name, path in places.items()} if is_inherited else {}


def _refuse_mid_operation(git_folder: Path) -> None:
    for marker, operation in _IN_PROGRESS.items():
        if (git_folder / marker).exists():
            raise CommitError(f"a {operation} is in progress. Finish it, then commit the files.")


def _commit(
    client: "git.Git", root: Path, store: Path, paths: Collection[Path], config: Path, message: str
) -> bool:
    import git

    tracked = {root / name for name in client.ls_files("-z", "--", store).split("\0")}
    chosen = {path for path in paths if path in tracked or path.exists()}
    if config.exists() and config not in tracked:
        chosen.add(config)
    if not chosen:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        # An import names more paths than a command line holds.
        listing = Path(scratch, "paths")
        listing.write_bytes(b"\0".join(b":(literal)" + os.fsencode(path) for path in chosen))
        selection = (f"--pathspec-from-file={listing}", "--pathspec-file-nul")
        try:
            client.add("--all", *selection)
            staged = client.diff("--cached", "--name-only", "--no-renames", "-z", "--", store)
            if chosen.isdisjoint(root / name for name in staged.split("\0")):
                return False
            client.commit("--only", "--quiet", f"--message={message}", *selection)
        except git.GitCommandError:
            # Left staged, the files would slip into the user's next commit.
            with suppress(git.GitCommandError):
                client.reset("--quiet", *selection)
            raise
    return True


def _explained(output: str) -> str:
    if "identity" in output or "empty ident" in output:
        return "git has no identity. Set `git config user.name` and `git config user.email`."
    if "ignored by" in output:
        return "git ignores the store. Remove it from .gitignore."
    said = " ".join(output.replace("stderr:", "").replace("stdout:", "").split()).strip("' ")
    return f"git or one of its hooks refused{f': {said[:300]}' if said else ''}. Commit by hand."
