"""Properties of the three editors, on generated files."""

import json

import tomli
from hypothesis import given
from hypothesis import strategies as st

from hookline.core import entries
from hookline.core.events import PreToolUse
from hookline.core.install import editors, tomltext
from hookline.core.integration import Hook, Integration

EVENTS = st.sampled_from(["PreToolUse", "Stop", "SessionStart"])
NEWLINES = st.sampled_from(["\n", "\r\n"])
HANDLERS = st.fixed_dictionaries({"type": st.just("command"), "command": st.text(max_size=12)})
GROUPS = st.fixed_dictionaries({"hooks": st.lists(HANDLERS, min_size=1, max_size=2)})
HOOKS = st.dictionaries(EVENTS, st.lists(GROUPS, min_size=1, max_size=2))
NAMES = ["one", "two", "three"]

ADDRESS = ("mcp_servers", "ours")
TABLES = st.dictionaries(
    st.sampled_from(["command", "args", "env", "odd key"]),
    st.text() | st.lists(st.text()) | st.dictionaries(st.text(), st.text(), max_size=2),
    min_size=1,
)
TOP_LINES = [
    "# [mcp_servers.ours]\n",
    "ratio = nan\n",
    'newer = {\n  escape = "\\e", # TOML 1.1\n}\n',
    '"a = b" = 1  # odd\n',
    "notes = '''\n[mcp_servers.ours]\ncommand = 1\n'''\n",
    "matrix = [\n  [1],\n  # inside\n  [2],\n]\n",
]
SECTIONS = [
    "\n# about features\n[features]\nhooks = true\n",
    '[[skills.config]]\npath = "a"\n[[skills.config]]\npath = "b"\n',
    '  [projects."/a.b/[c]"]\n  trust_level = "trusted"\n',
]
# Every way to write a server: what stands at the top, and what stands among the sections.
SERVERS = [
    ("", ""),
    ("", '[mcp_servers.ours]\nenv = {\n  A = "1",\n}\n'),
    ("", '[mcp_servers.other]\ncommand = "x"\n'),
    ("", '[mcp_servers]\nother = { command = "x" }\nours = { command = "old" }\n'),
    ("", '[mcp_servers.ours.env]\nA = "1"\n[mcp_servers.z]\n[mcp_servers.ours]\nargs = []\n'),
    ("", '[mcp_servers.ours]\nenv.A = "1"\nenv.B = "2"\ncommand = "old"\n'),
    ('mcp_servers.other.command = "x"\nmcp_servers.ours.command = "old"\n', ""),
    ('mcp_servers = { other = { command = "x" } }\n', ""),
]


def integration(name):
    return Integration(name=name, package="", version="1", summary="", hooks=[Hook(PreToolUse)])


def group(name, key):
    flag = f" --entry={key.partition(':')[2]}" if ":" in key else ""
    handler = {"type": "command", "command": f"/bin/{name} hook{flag}", "commandWindows": ""}
    return {"hooks": [handler]}


def all_entries(text):
    return list(entries.list_entries(entries.parse(text)))


def positions(text, name):
    return [entry[:3] for entry in entries.ours(text, integration(name))]


@given(
    hooks=HOOKS,
    indent=st.sampled_from([None, 0, 2, "\t"]),
    newline=NEWLINES,
    events=st.lists(st.sets(EVENTS, min_size=1), min_size=3, max_size=3),
    added=st.lists(st.sets(EVENTS), min_size=3, max_size=3),
    leaving=st.permutations(NAMES),
)
def test_hooks_come_and_go_in_any_order_without_moving_each_other(
    hooks, indent, newline, events, added, leaving
):
    original = text = json.dumps({"hooks": hooks}, indent=indent).replace("\n", newline)
    for name, wanted in zip(NAMES, events, strict=True):
        groups = {key: group(name, key) for key in sorted(wanted)}
        text = editors.set_hooks(text, integration(name), groups)
        assert editors.set_hooks(text, integration(name), groups) == text
    for name, wanted, more in zip(NAMES, events, added, strict=True):
        keys = [*sorted(wanted), *(f"{event}:new" for event in sorted(more))]
        older = text
        text = editors.set_hooks(text, integration(name), {k: group(name, k) for k in keys})
        assert len(positions(text, name)) == len(keys)
        assert all(entry in all_entries(text) for entry in all_entries(older))
    assert all(entry in all_entries(text) for entry in all_entries(original))
    places = {name: positions(text, name) for name in NAMES}
    for name in leaving:
        text = editors.set_hooks(text, integration(name), {})
        places[name] = []
        assert {other: positions(text, other) for other in NAMES} == places
    assert text == original


@given(
    top=st.lists(st.sampled_from(TOP_LINES), unique=True),
    sections=st.permutations(SECTIONS),
    server=st.sampled_from(SERVERS),
    newline=NEWLINES,
    ending=st.sampled_from([str, str.rstrip]),
    tables=st.lists(TABLES, min_size=1, max_size=2),
)
def test_one_toml_entry_changes_and_nothing_else(top, sections, server, newline, ending, tables):
    parts = [*top, server[0], sections[0], server[1], *sections[1:]]
    text = ending("".join(parts).replace("\n", newline))
    others = tomli.loads(text).get("mcp_servers", {}).keys() - {"ours"}
    for table in [*tables, None]:
        text = tomltext.put(text, ADDRESS, table)
        servers = tomli.loads(text).get("mcp_servers", {})
        assert servers.pop("ours", None) == table
        assert servers.keys() == others
        assert all(part.strip() in text.replace("\r\n", "\n") for part in [*top, *sections])


@given(
    lines=st.lists(st.sampled_from(["", "# Title", "words", "`<!-- hookline:a end -->`"])),
    newline=NEWLINES,
    leaving=st.permutations("ab"),
)
def test_guidance_blocks_leave_the_users_text_as_it_was(lines, newline, leaving):
    original = text = "".join(line + newline for line in ["Mine", *lines])
    for name in "ab":
        text = editors.set_guidance(editors.set_guidance(text, name, "old"), name, "new\nwords")
    assert text.count(f"new{newline}words") == 2
    assert "old" not in text
    for name in leaving:
        text = editors.set_guidance(text, name, None)
    assert text == original
