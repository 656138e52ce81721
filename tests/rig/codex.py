"""A scratch user with a git project and a Codex whose model is scripted."""

import contextlib
import json
import os
import shutil
import sysconfig

from . import hosts, processes
from .app_server import AppServer, Session
from .environment import scratch_user
from .model import Model
from .run import Run
from .script import CODE_MODEL, COMPACT_AT, DIRECT_MODEL
from .steps import has_code_cell

COMMANDS = {"advisor": "codex-advisor"}
INHERITED = ("COMSPEC", "LD_LIBRARY_PATH", "PATHEXT", "SYSTEMROOT")
# Passed on every start, so that they hold in a scenario that replaces config.toml too.
QUIET = (
    "check_for_update_on_startup=false",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "features.apps=false",
    "features.daemon_auto_start=false",
    "features.remote_plugin=false",
    "features.shell_snapshot=false",
    "features.unbounded_connection_retries=false",
)
CONFIG = """\
model = "{model}"
model_provider = "scripted"
cli_auth_credentials_store = "file"

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.{project}]
trust_level = "trusted"
"""


class Codex:
    """Everything runs with `env`, which a scenario may change, and by default in `project`.

    Set `plugins` for Codex to load local plugins, and `sandbox` to try one in real Codex. With the
    default, a scripted command does whatever it says, so aim it at scratch data only.
    """

    def __init__(self, host, home):
        self.host = host
        self.home = home
        self.codex_home = home / ".codex"
        self.config = self.codex_home / "config.toml"
        self.project = home / "project"
        self.sandbox = "danger-full-access"
        self.plugins = False
        self.model = Model()
        # Beside the home, since Codex refuses to make its aliases when CODEX_HOME is in TMPDIR.
        self._beside = home.with_name(f"{home.name}-rig")
        self.executable = hosts.write_launcher(
            self._beside / "bin", [*hosts.command_for(host), *_overrides(QUIET)]
        )
        self.env = self._environment()
        for folder in (self.codex_home, self.project, self._beside / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)
        project = json.dumps(str(self.project), ensure_ascii=False)
        text = CONFIG.format(model=DIRECT_MODEL, url=self.model.url, project=project)
        self.config.write_text(text, encoding="utf-8")
        self.git("init", "-q", "-b", "main")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.model.close()

    # The user's side

    def command(self, name, *args, cwd=None, stdin="", check=True):
        """Run a program from the user's PATH, such as an integration's command or `codex`."""
        program = shutil.which(name, path=self.env["PATH"])
        assert program, f"{name} is not installed"
        cwd = cwd or self.project
        return processes.run([program, *args], cwd=cwd, env=self.env, stdin=stdin, check=check)

    def install(self, integration, *flags):
        self.plugins = self.plugins or "--plugin" in flags
        return self.command(COMMANDS.get(integration, integration), "install", "--yes", *flags)

    def uninstall(self, integration, *flags):
        return self.command(COMMANDS.get(integration, integration), "uninstall", "--yes", *flags)

    def git(self, *args, cwd=None):
        return self.command("git", *args, cwd=cwd).stdout

    def write(self, files):
        """Write `{path in the project: text}`."""
        for name, text in files.items():
            path = self.project / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "-q", "-m", "Add files")

    def write_hooks(self, hooks):
        """Replace the user's hooks.json with `{event: [groups]}`."""
        (self.codex_home / "hooks.json").write_text(json.dumps({"hooks": hooks}, indent=2))

    def add_config(self, tables):
        """Append TOML tables to the user's config.toml."""
        with self.config.open("a", encoding="utf-8") as file:
            file.write(f"\n{tables}\n")

    def list_hooks(self, cwd=None):
        """Codex's own view: `{"hooks": [{"key", "trustStatus", ...}], "warnings": [...]}`."""
        with self.app_server() as app:
            return app.call("hooks/list", {"cwds": [str(cwd or self.project)]})["data"][0]

    def approve_hooks(self, cwd=None):
        """Approve every hook, as the user does in `/hooks`."""
        with self.app_server() as app:
            listed = app.call("hooks/list", {"cwds": [str(cwd or self.project)]})["data"][0]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
            if state:
                app.call("config/batchWrite", {"edits": [edit]})

    def processes(self):
        """What is running in this home now, each with pid, argv and resident_bytes. Linux only."""
        return processes.working_in(self.home)

    # The model's side

    def run(
        self, *steps, prompt="go", resume=None, cwd=None, bypass_trust=True, args=(), check=True
    ):
        """One `codex exec`, in code mode if a step is a cell. `resume` takes an earlier run."""
        argv = [*self._argv(code_mode=has_code_cell(steps)), "exec", "--json", *args]
        if bypass_trust:
            argv.append("--dangerously-bypass-hook-trust")
        if resume:
            argv += ["resume", resume.thread_id]
        with self.playing(steps) as requests:
            done = processes.run(
                [*argv, "-"], cwd=cwd or self.project, env=self.env, stdin=prompt, check=check
            )
        events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        thread_id = next((event["thread_id"] for event in events if "thread_id" in event), None)
        return Run(thread_id, self.codex_home, requests, done.returncode, done.stderr, events)

    @contextlib.contextmanager
    def session(self, *, code_mode=False, cwd=None, approve=True):
        """Keep one Codex open for several turns: `session.run(*steps, prompt=...)`."""
        if approve:
            self.approve_hooks(cwd)
        with self.app_server(code_mode=code_mode, cwd=cwd) as app:
            yield Session(self, app)

    def app_server(self, *, code_mode=False, cwd=None):
        return AppServer(self._argv(code_mode=code_mode), cwd or self.project, self.env)

    @contextlib.contextmanager
    def playing(self, steps):
        """Have the model take these steps, and give the list that its requests go into."""
        try:
            yield self.model.load(steps)
        finally:
            self.model.load(None)
            if self.model.errors:
                raise self.model.errors.pop(0)

    def _argv(self, *, code_mode):
        settings = [
            'model_provider="scripted"',
            'model_providers.scripted.name="scripted"',
            f'model_providers.scripted.base_url="{self.model.url}"',
            f"model_auto_compact_token_limit={COMPACT_AT}",
            f'sandbox_mode="{self.sandbox}"',
            f"features.plugins={json.dumps(self.plugins)}",
            'web_search="disabled"',
        ]
        if code_mode:
            settings.append(f'model="{CODE_MODEL}"')
        return [str(self.executable), *_overrides(settings)]

    def _environment(self):
        # RIG_COMMANDS names the folder with an integration that was installed somewhere else.
        commands = os.environ.get("RIG_COMMANDS") or sysconfig.get_path("scripts")
        path = [str(self.executable.parent), commands, os.environ["PATH"]]
        return {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **scratch_user(self.home),
            "PATH": os.pathsep.join(path),
            "LANG": "C.UTF-8",
            "TMPDIR": str(self._beside / "tmp"),
            # The model server refuses to be a proxy, so nothing that honours one gets out.
            "HTTP_PROXY": self.model.origin,
            "HTTPS_PROXY": self.model.origin,
        }


def _overrides(settings):
    return [word for setting in settings for word in ("-c", setting)]
