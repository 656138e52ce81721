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
)
