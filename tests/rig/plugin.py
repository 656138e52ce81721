"""The rig's fixtures, markers and options.

A test that this machine cannot run is left out and listed at the end, never skipped.
"""

import os
import shutil
import sys
from collections import Counter
from importlib.util import find_spec

import pytest

from . import hosts, system_config, volumes
from .browser import Browser, find_chromium
from .checkout import ROOT
from .codex import Codex
from .npm import node_modules

MARKERS = (
    "real_codex: run this scenario on the real Codex versions only",
    "hosts(*names): run this scenario on these hosts only (rig.STUB, rig.OLDEST, rig.NEWEST)",
    "main_job: the one scenario that every way of installing this integration must pass",
    "slow: a soak, a large download or a long check of our tooling; only --full and CI run it",
    "needs(*programs): leave this test out where one of these programs is not on PATH",
    "linux_only: reads /proc or needs another Linux feature",
    "windows_only: the one kind of test that may be skipped",
)
LEFT_OUT = pytest.StashKey[Counter]()


def pytest_addoption(parser):
    parser.addoption(
        "--codex",
        default=",".join(hosts.HOSTS),
        help="the hosts to run scenarios on (default: %(default)s)",
    )
    parser.addoption(
        "--full",
        action="store_true",
        help="also run the slow tests, and each scenario on every host and not only the newest",
    )
    parser.addoption(
        "--require-all",
        action="store_true",
        help="as --full, and fail where this machine lacks what a test needs",
    )


def pytest_configure(config):
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    if unknown := set(config.getoption("codex").split(",")) - set(hosts.HOSTS):
        raise pytest.UsageError(f"--codex: {', '.join(unknown)} is not one of {hosts.HOSTS}")
    config.stash[LEFT_OUT] = Counter()


@pytest.fixture(params=hosts.HOSTS)
def codex_host(request):
    return request.param


@pytest.fixture
def codex(codex_host, home):
    """A `rig.Codex` in the test's scratch home. The test runs once on each host."""
    with Codex(codex_host, home) as codex:
        yield codex


@pytest.fixture
def etc_codex(codex):
    """A scratch folder that this test's Codex, and nothing else, sees as /etc/codex."""
    return system_config.lend(codex)


@pytest.fixture
def caseless(home):
    """A folder in the scratch home, on a volume that keeps letter case and ignores it."""
    with volumes.mounted(home / "Volume") as folder:
        yield folder


@pytest.fixture(scope="session")
def npm():
    """`npm(package)` gives the node_modules folder that holds a package named in rig/npm.py."""
    return node_modules


@pytest.fixture(scope="session")
def sentence_model():
    """A folder with the real all-MiniLM-L6-v2, downloaded once from huggingface.co."""
    folder = ROOT / ".cache" / "all-MiniLM-L6-v2"
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        if not (folder / name).exists():
            from huggingface_hub import hf_hub_download

            hf_hub_download("Xenova/all-MiniLM-L6-v2", name, local_dir=folder)
    return folder


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """Headless Chromium: `browser.open(path)` gives a `rig.browser.Page`."""
    with Browser(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    kept = []
    for item in filter(_is_wanted, items):
        missing = next(_missing(item), None)
        # No program can be installed that makes a machine allow a mount.
        if missing and (missing == volumes.NEEDS or not config.getoption("require_all")):
            config.stash[LEFT_OUT][missing, item.nodeid.partition("::")[0]] += 1
        else:
            kept.append(item)
    if not _is_full(config):
        kept = _one_host_each(kept)
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept
    if hasattr(config, "workeroutput"):
        config.workeroutput["left_out"] = list(config.stash[LEFT_OUT].items())


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    left_out = getattr(node, "workeroutput", {}).get("left_out", [])
    node.config.stash[LEFT_OUT] |= Counter(dict(left_out))


def pytest_runtest_setup(item):
    if item.get_closest_marker("windows_only") and os.name != "nt":
        pytest.skip("Windows only")
    if missing := next(_missing(item), None):
        pytest.fail(f"this test needs {missing}", pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if not item.get_closest_marker("windows_only"):
        _refuse_skip(report, item.config)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    _refuse_skip(report, collector.config)
    return report


def pytest_terminal_summary(terminalreporter, config):
    if left_out := config.stash[LEFT_OUT]:
        terminalreporter.section("left out", yellow=True, bold=True)
        for (missing, path), count in sorted(left_out.items()):
            terminalreporter.line(f"for want of {missing}: {count} in {path}")


def _refuse_skip(report, config):
    if report.skipped and config.getoption("require_all"):
        vars(report).pop("wasxfail", None)
        report.outcome = "failed"
        report.longrepr = f"only a windows_only test may be skipped: {report.longrepr}"


def _host_of(item):
    return item.callspec.params.get("codex_host") if hasattr(item, "callspec") else None


def _is_full(config):
    return config.getoption("full") or config.getoption("require_all")


def _one_host_each(items):
    """A scenario's hosts are collected from the stub to the newest, so the last one wins."""
    chosen = {}
    for item in items:
        key, host = item.nodeid, _host_of(item)
        if host and not item.get_closest_marker("main_job"):
            key = item.parent.nodeid, item.originalname, item.callspec.id.replace(host, "", 1)
        chosen[key] = item
    return list(chosen.values())


def _is_wanted(item):
    host = _host_of(item)
    if host is None:
        return True
    if host == hosts.STUB and item.get_closest_marker("real_codex"):
        return False
    limits = [marker.args for marker in item.iter_markers("hosts")]
    return all(host in names for names in [item.config.getoption("codex").split(","), *limits])


def _missing(item):
    if item.get_closest_marker("slow") and not _is_full(item.config):
        yield "--full"
    programs = [name for marker in item.iter_markers("needs") for name in marker.args]
    if "caseless" in item.fixturenames and sys.platform == "linux":
        programs.append("fusermount")
        if not volumes.FUSEPY.exists():
            yield "python3-fusepy"
    if "npm" in item.fixturenames or _host_of(item) == hosts.NEWEST:
        programs.append("npm")
    yield from (program for program in programs if not shutil.which(program))
    if "browser" in item.fixturenames and not find_chromium():
        yield "chromium"
    if "sentence_model" in item.fixturenames and not find_spec("onnxruntime"):
        yield "onnxruntime"
    if _host_of(item) == hosts.OLDEST and not find_spec("codex_cli_bin"):
        yield "openai-codex-cli-bin"
    if "caseless" in item.fixturenames and not volumes.can_mount():
        yield volumes.NEEDS
    if "etc_codex" in item.fixturenames and not system_config.can_mount():
        yield system_config.NEEDS
    if item.get_closest_marker("linux_only") and sys.platform != "linux":
        yield "Linux"
