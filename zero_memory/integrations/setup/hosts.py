"""What each agent host needs, in its own format."""

from typing import NamedTuple

from zero_memory.integrations.setup.entries import HOOK_COMMAND, Hooks, Server, Settings
from zero_memory.integrations.setup.settings_file import OpenCodeFile, SettingsFile
from zero_memory.integrations.setup.toml_text import SERVERS

_TIMEOUT_SECONDS = 10
_COMMAND = {"command": "zero", "args": ["mcp"]}
_STDIO = {"type": "stdio", **_COMMAND}


class Host(NamedTuple):
    files: tuple[SettingsFile, ...]
    next_step: str


def _grouped(matchers: dict[str, str], timeout: int = _TIMEOUT_SECONDS) -> Hooks:
    """Claude Code's layout, which Codex and Gemini share. No matcher means every tool."""
    group: Settings = {"hooks": [{"type": "command", "command": HOOK_COMMAND, "timeout": timeout}]}
    return Hooks(
        {
            event: {"matcher": tools, **group} if tools else group
            for event, tools in matchers.items()
        }
    )


_CLAUDE_HOOKS = _grouped(
    {
        "SessionStart": "",
        "UserPromptSubmit": "",
        "PostToolUse": "Bash|Edit|Write|MultiEdit|NotebookEdit",
        "PostToolUseFailure": "Bash",
        "Stop": "",
        "SubagentStop": "",
        "SessionEnd": "",
    }
)
_CODEX_HOOKS = _grouped(
    dict.fromkeys(("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"), "")
)
_GEMINI_HOOKS = _grouped(
    dict.fromkeys(("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"), ""),
    timeout=_TIMEOUT_SECONDS * 1000,  # Gemini counts milliseconds
)
_CURSOR_EVENTS = (
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "afterAgentResponse",
    "stop",
)
_CURSOR_HOOKS = Hooks(
    {event: {"command": HOOK_COMMAND, "timeout": _TIMEOUT_SECONDS} for event in _CURSOR_EVENTS},
    version=1,
)
_OPENCODE_SERVER = Server("mcp", {"type": "local", "command": ["zero", "mcp"], "enabled": True})

HOSTS = {
    "claude-code": Host(
        (
            SettingsFile(".mcp.json", (Server("mcpServers", _STDIO),)),
            SettingsFile(".claude/settings.json", (_CLAUDE_HOOKS,)),
        ),
        "Start Claude Code in this project and approve the server zero. /mcp and /hooks show it.",
    ),
    "codex": Host(
        (
            SettingsFile(".codex/config.toml", (Server(SERVERS, _COMMAND),)),
            SettingsFile(".codex/hooks.json", (_CODEX_HOOKS,)),
        ),
        "Start Codex in this project, trust the project, then trust each hook in /hooks.",
    ),
    "cursor": Host(
        (
            SettingsFile(".cursor/mcp.json", (Server("mcpServers", _STDIO),)),
            SettingsFile(".cursor/hooks.json", (_CURSOR_HOOKS,)),
        ),
        "Reload Cursor and enable the server zero in its MCP settings.",
    ),
    "gemini": Host(
        (SettingsFile(".gemini/settings.json", (Server("mcpServers", _COMMAND), _GEMINI_HOOKS)),),
        "Start Gemini CLI in this project, trust the folder and accept the new hooks.",
    ),
    "vscode": Host(
        (SettingsFile(".vscode/mcp.json", (Server("servers", _STDIO),)),),
        'In VS Code, run "MCP: List Servers", start zero and trust it.',
    ),
    "opencode": Host(
        (OpenCodeFile("opencode.json", (_OPENCODE_SERVER,)),),
        "Restart OpenCode in this project.",
    ),
}
