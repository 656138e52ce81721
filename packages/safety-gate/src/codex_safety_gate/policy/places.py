"""Where a path lies: in the project, in a disposable folder, among the gate's files, or outside."""

from __future__ import annotations

import os
import sys

from .. import NAME
from .._hookline.core import dirs
from .._hookline.core.project import Project, is_within
from .._hookline.core.spelling import Spelling, real_path
from .._hookline.core.text import word_set
from ..analysis.markers import UNKNOWN

_TEMP: tuple[str, ...] = ("/tmp", "/var/tmp", "/dev/shm", "/var/folders")
if os.name == "nt":
    _DRIVE = os.environ.get("SYSTEMDRIVE", "C:")
    _TEMP = tuple(_DRIVE + one for one in (r"\tmp", r"\Temp", r"\Windows\Temp"))
_HOME_CACHES = word_set("""
    .cache .npm .pnpm-store .yarn/cache .m2/repository .gradle/caches .cargo/registry go/pkg
    .nuget/packages Library/Caches Library/Developer/Xcode/DerivedData Library/pnpm/store
    Library/Developer/CoreSimulator/Caches AppData/Local/Temp AppData/Local/npm-cache
    AppData/Roaming/npm-cache AppData/Local/pip/cache AppData/Local/uv/cache AppData/Local/go-build
    AppData/Local/Yarn/Cache AppData/Local/pnpm/store AppData/Local/pnpm-cache
    AppData/Local/NuGet/v3-cache AppData/Local/pypoetry/Cache AppData/Local/ms-playwright
    AppData/Local/node-gyp/Cache
""")
_SYSTEM_CACHES = ("/var/lib/apt/lists", "/var/cache")
_FOR_NEW_FILES = ("Downloads", "Desktop", "bin", ".local", "/usr/local")
# Where a new file changes how the machine starts, or who can log in.
_SYSTEM = word_set("""
    /etc /bin /sbin /lib /lib32 /lib64 /boot /sys /proc /dev /run /root /usr /var/lib /var/spool
    /var/db /var/root /System /Library /snap /nix
""")
_SYSTEM_ON_A_DRIVE = ("windows", "program files", "program files (x86)", "programdata", "boot")
# Where programs keep their settings and logins, besides the names that start with a dot.
_SETTINGS = {"win32": "AppData", "darwin": "Library"}.get(sys.platform, "")
_OPEN_IN_SYSTEM = ("/usr/local", "/usr/src", "/run/user", "/run/media")
_START_UP = word_set(
    """
    .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d .zshrc .zshenv
    .zprofile .zlogin .zlogout .zshrc.d .oh-my-zsh/custom .cshrc .tcshrc .kshrc .login .xprofile
    .xinitrc .xsession .xsessionrc .pam_environment .gitconfig .ssh .gnupg .aws .kube .forward
    .config/autostart .config/systemd .config/fish .config/environment.d .config/git .config/zsh
    .config/powershell .local/share/systemd .codex/rules Library/LaunchAgents
    Documents/PowerShell Documents/WindowsPowerShell AppData/Roaming/Microsoft/Windows
    OneDrive/Documents/PowerShell OneDrive/Documents/WindowsPowerShell
""".lower()
)
_HARMLESS_DEVICES = (
    *("/dev/null", "/dev/zero", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/pts/", "/dev/shm"),
    *("/dev/tcp/", "/dev/udp/", "/dev/full", "/dev/cu.", "/proc/self/fd/"),
)
_IN_A_PROJECT = (".codex/hooks.json", ".codex/config.toml", ".safety-gate/rules.toml")


class Places:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._spelling = Spelling()
        self.home = real_path(os.path.expanduser("~"), self._spelling)
        self._real_folders: dict[str, str] = {}
        self._worktrees: list[str] = []
        self._gate_paths: list[str] = []
        self._gate_prefixes: tuple[str, ...] = ()
        self._temp: list[str] = []

    def real(self, path: str, follow: bool) -> str:
        """The path as it is spelled on disk, without links. The last stays unless `follow`."""
        if os.name == "nt" and path.startswith("/dev/"):
            return path
        folder, name = os.path.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = real_path(folder, self._spelling)
        folder = self._real_folders[folder]
        path = os.path.join(folder, self._spelling.name(folder, name))
        return real_path(path) if follow and os.path.islink(path) else path

    @property
    def worktrees(self) -> list[str]:
        """The project's roots, innermost first."""
        if not self._worktrees:
            self._worktrees = sorted(self.project.worktrees(), key=len, reverse=True)
        return self._worktrees

    def worktree_of(self, path: str) -> str | None:
        root = next((root for root in self.worktrees if is_within(path, root)), None)
        # A session in the home folder does not make its settings and logins project files.
        if root and is_within(self.home, root):
            is_personal = is_within(path, self.home) and not self.is_hidden_in_home(path)
            return root if is_personal and path != self.home else None
        return root

    @property
    def temp_folders(self) -> list[str]:
        if not self._temp:
            named = [os.environ.get(variable, "") for variable in ("TMPDIR", "TEMP", "TMP")]
            folders = filter(os.path.isabs, dict.fromkeys((*_TEMP, *named)))
            self._temp = [real_path(one, self._spelling) for one in folders]
        return self._temp

    def is_disposable(self, path: str) -> bool:
        """In a temp folder or a cache. A home or project that lies in one is not."""
        if self.worktree_of(path) or any(is_within(one, path) for one in self._kept()):
            return False
        if is_within(path, self.home):
            caches = [os.path.join(self.home, cache) for cache in _HOME_CACHES]
            caches += [temp for temp in self.temp_folders if is_within(temp, self.home)]
            return any(is_within(path, cache) for cache in caches if cache != self.home)
        folders = [*self.temp_folders, *_SYSTEM_CACHES]
        return any(is_within(path, folder) and path != folder for folder in folders)

    def _kept(self) -> list[str]:
        return [self.home, *self.worktrees]

    def is_hidden_in_home(self, path: str) -> bool:
        if _SETTINGS and is_within(path, os.path.join(self.home, _SETTINGS)):
            return True
        return path.startswith(os.path.join(self.home, "."))

    def is_system_or_start_up(self, path: str) -> bool:
        if is_within(path, self.home):
            # A file that is not there yet has no spelling on disk.
            path, home = path.lower(), self.home.lower()
            return any(is_within(path, os.path.join(home, one)) for one in _START_UP)
        if os.name == "nt":
            in_other_home = is_within(path, os.path.dirname(self.home))
            is_settings = "\\." in path or "\\appdata\\" in path.lower()
            return is_system_folder(path) or is_top_level(path) or (in_other_home and is_settings)
        path = path.removeprefix("/private")
        if any(is_within(path, one) for one in _OPEN_IN_SYSTEM):
            return False
        # Another user's start-up files are as sensitive as ours.
        in_other_home = is_within(path, os.path.dirname(self.home)) and "/." in path
        is_system = any(is_within(path, one) for one in _SYSTEM)
        return is_system or is_top_level(path) or (in_other_home and self.home != "/root")

    def takes_new_files(self, path: str) -> bool:
        """Outside the project, where downloads and installed programs usually go."""
        folder, name = os.path.split(path)
        if folder == self.home:
            return name[:1] not in (".", UNKNOWN)
        return any(is_within(path, os.path.join(self.home, one)) for one in _FOR_NEW_FILES)

    @property
    def gate_paths(self) -> list[str]:
        """Files and folders that the gate's working depends on."""
        if not self._gate_paths:
            codex, data = dirs.codex_home(), dirs.root("data")
            paths = [os.path.join(codex, name) for name in ("hooks.json", "config.toml")]
            paths += [dirs.config_dir(NAME), dirs.data_dir(NAME), dirs.cache_dir(NAME)]
            paths += [os.path.join(data, "bin"), os.path.join(data, "envs")]
            paths += [
                os.path.join(r, *one.split("/")) for r in self._kept() for one in _IN_A_PROJECT
            ]
            package = os.path.dirname(os.path.dirname(__file__))
            if "site-packages" in package:
                paths.append(package)
            # Where a file is a link into a dotfiles repository, both ends matter.
            self._gate_paths = [self.real(p, follow) for p in paths for follow in (False, True)]
        return self._gate_paths

    def is_gate_path(self, path: str) -> bool:
        # Most file systems of macOS and Windows ignore case.
        if not self._gate_prefixes:
            self._gate_prefixes = tuple(one.lower() + os.sep for one in self.gate_paths)
        lowered = path.lower()
        if (lowered + os.sep).startswith(self._gate_prefixes):
            return True
        # Codex also reads `.codex` in the folders between the root and the session's own.
        is_config = lowered.replace(os.sep, "/").endswith(_IN_A_PROJECT[:2])
        return is_config and is_within(os.getcwd(), os.path.dirname(os.path.dirname(path)))


def is_top_level(path: str) -> bool:
    """Whether it is the root of a drive or of the file system, or lies right in it."""
    return os.path.splitdrive(os.path.dirname(path))[1] == os.sep


def is_system_folder(path: str) -> bool:
    """In /etc, or in one of Windows' own folders."""
    if os.name == "nt":
        return path[3:].lower().partition(os.sep)[0] in _SYSTEM_ON_A_DRIVE
    return is_within(path.removeprefix("/private"), "/etc")


def is_harmless_device(path: str) -> bool:
    return path.startswith(_HARMLESS_DEVICES)
