"""The bridge's settings. The variables have the names that agentmemory's own clients read."""

from ._hookline.core.settings import Setting, Settings

NAME = "agentmemory-bridge"

SETTINGS = Settings(
    NAME,
    Setting("url", "", "The agentmemory server's address.", env="AGENTMEMORY_URL"),
    Setting("secret", "", "The server's secret.", env="AGENTMEMORY_SECRET", secret=True),
    Setting(
        "useBackend",
        True,
        "Off keeps memories on this machine, even where a server is set up.",
        env="AGENTMEMORY_USE_BACKEND",
    ),
    Setting(
        "projectName",
        "",
        "The project's name on the server, in place of its folder's name.",
        env="AGENTMEMORY_PROJECT_NAME",
    ),
    Setting(
        "injectContext",
        False,
        "Start each session with a summary of recent work.",
        env=("AGENTMEMORY_CODEX_INJECT_CONTEXT", "AGENTMEMORY_INJECT_CONTEXT"),
    ),
    Setting(
        "captureChars",
        8000,
        "How many characters to keep of a tool call's input, and of its output.",
        env=("AGENTMEMORY_CAPTURE_CHARS", "AGENTMEMORY_CODEX_MAX_TOOL_OUTPUT"),
        minimum=50,
        maximum=200_000,
    ),
    Setting(
        "preToolUse",
        False,
        "Also send a pre_tool_use observation before each result.",
        env="AGENTMEMORY_PRE_TOOL_USE",
    ),
    Setting(
        "recallLimit",
        5,
        "The most memories to add to a prompt; 0 turns recall off.",
        env="AGENTMEMORY_RECALL_LIMIT",
        maximum=50,
    ),
    Setting("showRecall", True, "Show a line for each recall.", env="AGENTMEMORY_SHOW_RECALL"),
    Setting("subagents", True, "Keep the work of subagents.", env="AGENTMEMORY_SUBAGENTS"),
    Setting(
        "toolDays",
        30,
        "For how many days tool calls stay on this machine.",
        env="AGENTMEMORY_TOOL_DAYS",
        minimum=1,
    ),
)
