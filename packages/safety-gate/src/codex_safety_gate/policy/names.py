"""What a file is, going by its name: a secret, something rebuildable, a database."""

from __future__ import annotations

import os

from .._hookline.core.secret_names import HOME_SECRETS, KEY_NAMES, KEY_SUFFIXES, SECRET_NAMES
from .._hookline.core.text import word_set
from ..analysis.paths import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_TEMPLATE_WORDS = word_set("""
    example examples sample samples template tmpl tpl dist defaults default schema pub public md
    txt ts js mjs py sh j2 in enc gpg age vault
""")
_PUBLIC_PEM_WORDS = word_set("cert chain pub crt csr bundle dhparam root ca. ca-")
_PUBLIC_IN_SSH = ("known_hosts", "config", "authorized_keys", "allowed_signers", "rc", "agent")

_HOME_SECRET_PREFIXES = tuple(one.lower() + "/" for one in HOME_SECRETS)
_MOSTLY_OTHER = (
    *(".cache/", ".local/", ".local/share/", ".cargo/", ".m2/", ".gem/", "library/", "appdata/"),
    *("library/application support/", "appdata/local/", "appdata/roaming/"),
)
_PUBLIC_AMONG_SECRETS = (
    *(".ssh/config.d/", ".config/gcloud/configurations/", ".gnupg/gpg"),
    *("appdata/roaming/gcloud/configurations/", "appdata/roaming/gnupg/gpg"),
)
_WINDOWS_SECRETS = tuple(f"\\windows\\system32\\config\\{one}" for one in ("sam", "security"))
_BESIDE_TOKENS = ("namespace", "ca.crt")
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/gshadow", "/etc/master.passwd", "/etc/ssl/private/")

# Nobody keeps work in these, so git is not asked.
CACHE_FOLDERS = word_set("""
    node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .next .nuxt
    .turbo .parcel-cache .svelte-kit .angular .gradle .dart_tool .hypothesis .nyc_output htmlcov
    .ipynb_checkpoints .eggs .cache .terraform .vite
""")
_OUTPUT_FOLDERS = word_set("""
    build dist out target coverage venv tmp temp obj _build test-results playwright-report
    DerivedData
""")
# A folder with one of these is a cache or a virtual environment, whatever its name.
OUTPUT_MARKERS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg"})
_SCRATCH_SUFFIXES = (
    *(".log", ".tmp", ".temp", ".bak", ".orig", ".rej", ".swp", ".swo", "~", ".pid", ".out"),
    *(".pyc", ".pyo", ".o", ".obj", ".class", ".tsbuildinfo", ".prof", ".egg-info", ".coverage"),
    *(".DS_Store", "Thumbs.db", "desktop.ini", ".eslintcache", "coverage.xml"),
    *(".lock", "-lock.json", "-lock.yaml"),
)


def is_secret(path: str, home: str) -> bool:
    """`path` may still hold a glob that matched nothing."""
    name = path.rpartition(os.sep)[2].lower()
    if path.startswith(home + os.sep) and _is_home_secret(path[len(home) + 1 :], name):
        return True
    if path.removeprefix("/private").startswith(_SYSTEM_SECRETS):
        return True
    if os.name == "nt" and path.lower().endswith(_WINDOWS_SECRETS):
        return True
    # WSL shows Windows' home folders as /mnt/c/Users/NAME.
    is_in_wsl_home = path.startswith("/mnt/") and path[6:13].lower() == "/users/"
    if is_in_wsl_home and _is_home_secret(path[13:].partition("/")[2], name):
        return True
    if (name == "environ" and "/proc/" in path) or (
        "/run/secrets/" in path and name not in _BESIDE_TOKENS
    ):
        return True
    if name.startswith("ssh_host_") and name.endswith("_key"):
        return True
    return _has_secret_name(path, name) and not os.path.isdir(path)


def may_be_secret(path: str, home: str) -> bool:
    """For a file that may be gone, so that its content cannot tell."""
    return is_secret(path, home) or path.lower().endswith((".pem", ".npmrc"))


def _is_home_secret(relative: str, name: str) -> bool:
    relative = relative.replace(os.sep, "/").lower()
    if name.endswith(".pub") or (relative.startswith(".ssh/") and name.startswith(_PUBLIC_IN_SSH)):
        return False
    if relative.startswith(_PUBLIC_AMONG_SECRETS):
        return False
    return (relative + "/").startswith(_HOME_SECRET_PREFIXES)


def _has_secret_name(path: str, name: str) -> bool:
    name = name.rstrip("*")
    words = name.replace("-", ".").replace("_", ".").split(".")
    if name in SECRET_NAMES:
        return True
    if name.startswith((".env.", ".env-", ".env_")) or name.endswith(".env"):
        return _TEMPLATE_WORDS.isdisjoint(words)
    if name.endswith((".tfstate", ".tfstate.backup")):
        return True
    if name.startswith(KEY_NAMES) or name.endswith(KEY_SUFFIXES):
        return _TEMPLATE_WORDS.isdisjoint(words[-2:])
    if name.endswith(".pem"):
        start = _start_of(path)
        return b"PRIVATE KEY" in start if b"-----BEGIN" in start else _is_key_name(name)
    if name == ".npmrc":
        lines = _start_of(path).splitlines()
        return any(b"_auth" in line and b"${" not in line for line in lines)
    return False


def _is_key_name(name: str) -> bool:
    return "priv" in name or not any(word in name for word in _PUBLIC_PEM_WORDS)


def _start_of(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(16384)
    except OSError:
        return b""


def holds_home_secrets(folder: str, home: str) -> bool:
    """Whether `folder` is the home folder, or one like `~/.aws` that exists for its logins."""
    if folder == home:
        return True
    relative = folder.removeprefix(home + os.sep).replace(os.sep, "/").lower() + "/"
    is_around = any(one.startswith(relative) and one != relative for one in _HOME_SECRET_PREFIXES)
    return is_around and relative not in _MOSTLY_OTHER


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    names = path.split(os.sep)[-2:]
    trimmed = [pattern.removesuffix("/**").strip("/").rpartition("/")[2] for pattern in patterns]
    return any(matches(name, pattern) for name in names for pattern in trimmed if pattern)


def is_in_cache(relative: str) -> bool:
    return not CACHE_FOLDERS.isdisjoint(relative.split(os.sep))


def is_output(relative: str) -> bool:
    return is_in_cache(relative) or not _OUTPUT_FOLDERS.isdisjoint(relative.split(os.sep))


def is_scratch(relative: str) -> bool:
    """Whether an untracked file is output or litter. `src/build/new.py` is somebody's work."""
    names = relative.lstrip(os.sep).split(os.sep)
    if not CACHE_FOLDERS.isdisjoint(names) or names[0] in _OUTPUT_FOLDERS:
        return True
    for name in reversed(names):
        if name.endswith(_SCRATCH_SUFFIXES):
            return True
    first_word = names[-1].replace("_", ".").replace("-", ".").lstrip(".").partition(".")[0]
    return first_word.rstrip("0123456789") in ("tmp", "temp", "scratch", "repro")


def is_disposable(relative: str) -> bool:
    """Whether an ignored file is known to be output or litter."""
    return is_output(relative) or is_scratch(relative)


def is_rebuilt(pattern: str) -> bool:
    """Whether a name or glob can only mean what a tool makes again."""
    return pattern in CACHE_FOLDERS or pattern.endswith((".pyc", ".pyo", ".DS_Store"))


def is_database(relative: str) -> bool:
    if not relative.endswith((".db", ".sqlite", ".sqlite3", ".duckdb")):
        return False
    is_derived = is_scratch(relative) or is_output(relative)
    return not (is_derived or "test" in relative or "cache" in relative)
