"""The environment of a scratch user."""

GIT = {
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
    "GIT_CONFIG_NOSYSTEM": "1",
}


def scratch_user(home):
    """The variables that put Codex, Hookline and git inside this home."""
    folders = {
        "HOME": home,
        "USERPROFILE": home,
        "APPDATA": home / "AppData" / "Roaming",
        "LOCALAPPDATA": home / "AppData" / "Local",
        "CODEX_HOME": home / ".codex",
        "HOOKLINE_HOME": home / ".hookline",
    }
    variables = {name: str(folder) for name, folder in folders.items()}
    return {**variables, **GIT, "NO_PROXY": "127.0.0.1"}
