from ._hookline.core.settings import Setting, Settings

SETTINGS = Settings(
    "graph-memory",
    Setting(
        "auto_index",
        True,
        "Index a git repository that has no index yet, without being asked.",
        env="GRAPH_MEMORY_AUTO_INDEX",
    ),
    Setting(
        "auto_index_max_files",
        20_000,
        "The most source files that a repository may have to be indexed unasked.",
        env="GRAPH_MEMORY_AUTO_INDEX_MAX_FILES",
        minimum=1,
    ),
    Setting(
        "backend",
        "auto",
        "The graph that answers. auto is the one that `install --backend` chose.",
        env="GRAPH_MEMORY_BACKEND",
        choices=("auto", "embedded", "ix"),
    ),
    Setting(
        "ix_timeout_seconds",
        3,
        "How long a hook waits for Ix.",
        env="GRAPH_MEMORY_IX_TIMEOUT",
        minimum=1,
        maximum=8,
    ),
    Setting(
        "ix_refresh_seconds",
        120,
        "The least time between two runs of `ix map` on one repository.",
        env="GRAPH_MEMORY_IX_REFRESH",
        maximum=900,
    ),
    Setting(
        "ix_install_seconds",
        120,
        "How long install waits for `ix mcp install`.",
        env="IX_CODEX_MCP_TIMEOUT",
        minimum=1,
    ),
)
