"""What a caller can set on a record. The CLI, MCP and HTTP all read this table."""

from typing import NamedTuple

from zero_memory.model.vocabulary import OUTCOMES, SCOPES, TYPES


class Parameter(NamedTuple):
    """One thing that a caller can give, with its name in each interface."""

    argument: str
    """In Python."""
    flag: str
    """On the command line, without the dashes."""
    name: str
    """In HTTP and MCP."""
    help: str
    metavar: str | None = None
    is_list: bool = False
    is_path: bool = False
    choices: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    """Values for the shell to complete. Others are taken too."""


TYPE_HELP = f"One of {', '.join(TYPES)}; convention means pattern."
SCOPE_HELP = "Personal records stay out of the repository."
TYPE = Parameter("type", "type", "type", TYPE_HELP, suggestions=TYPES)
SCOPE = Parameter("scope", "scope", "scope", SCOPE_HELP, choices=SCOPES)
FILES = Parameter(
    "files", "file", "files", "A file that it concerns. Repeatable.", is_list=True, is_path=True
)
_ALWAYS = (
    Parameter("title", "title", "title", "What it is about, in one line."),
    TYPE,
    Parameter("content", "content", "content", "The text, in markdown; - reads stdin.", "TEXT|-"),
    Parameter(
        "topic", "topic", "topic_key", "A key with one current record, such as config/ports.", "KEY"
    ),
    Parameter("project", "project", "project", "Default: the store's project."),
    SCOPE,
    Parameter("tags", "tag", "tags", "Add a tag. Repeatable.", is_list=True),
    FILES,
)
ON_SAVE = (
    *_ALWAYS,
    Parameter("session", "session", "session_id", "The session that it comes from.", "ID"),
)
ON_UPDATE = (
    *_ALWAYS,
    Parameter("drop_tags", "drop-tag", "drop_tags", "Remove a tag. Repeatable.", is_list=True),
    Parameter(
        "root_cause",
        "root-cause",
        "root_cause",
        "Correct the root cause, and leave the other text.",
    ),
    Parameter("fix", "fix", "fix", "Correct the fix, and leave the other text."),
    Parameter("outcome", "outcome", "outcome", "Correct the outcome.", suggestions=OUTCOMES),
)
