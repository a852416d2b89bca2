"""The error tree. A message names the cause and the remedy; `code` is stable for programs."""


class ZeroMemoryError(Exception):
    code = "error"
    exit_code = 1


class InvalidInputError(ZeroMemoryError):
    """An argument is missing or malformed."""

    code = "invalid_input"
    exit_code = 2


class LimitError(ZeroMemoryError):
    code = "too_large"


class NotFoundError(ZeroMemoryError):
    code = "not_found"


class AmbiguousIdError(ZeroMemoryError):
    code = "ambiguous_id"


class ConflictError(ZeroMemoryError):
    """The write would overwrite something that the caller has not seen."""

    code = "conflict"


class StoreError(ZeroMemoryError):
    """The store cannot be opened, locked or written."""

    code = "store_error"


class BusyError(StoreError):
    """Another process is in the way, and the caller would not wait any longer."""

    code = "busy"


class GitError(ZeroMemoryError):
    """git is missing, or could not answer."""

    code = "git_error"
    exit_code = 2


class UnreadableError(ZeroMemoryError):
    """A file cannot be understood. It is left as it is."""

    code = "unreadable"

    def __init__(self, cause: str, remedy: str, *, line: int | None = None, path: str = "") -> None:
        self.cause, self.remedy, self.line, self.path = cause, remedy, line, path
        place = f"{path}:{line}" if path and line else path or (f"line {line}" if line else "")
        super().__init__(f"{place}: {cause}. {remedy}" if place else f"{cause}. {remedy}")

    def at(self, path: object) -> "UnreadableError":
        """The same error, naming the file that it came from."""
        return UnreadableError(self.cause, self.remedy, line=self.line, path=str(path))


class NoProofError(ZeroMemoryError):
    """Work cannot become a case, because nothing verifies it."""

    code = "no_proof"


class CannotRunError(ZeroMemoryError):
    code = "cannot_run"

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def missing_extra(name: str) -> str:
    return f"The {name} extra is not installed. In a clone of zero-memory: pip install '.[{name}]'"


class TeamError(ZeroMemoryError):
    """The team index cannot be used."""

    code = "team_unavailable"


class NoTeamError(TeamError):
    code = "team_not_set"
