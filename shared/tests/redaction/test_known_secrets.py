import base64
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.core import dirs, known_secrets, log
from hookline.core.project import find_project
from hookline.core.redaction import MASK, digests, redact
from hookline.core.redaction.digests import Digest, Secrets

VALUE = "Blue-Heron-Lamp"
RANDOM = "q7Z2vT9kLm3Xw8RbY4nC"


@pytest.fixture
def root(tmp_path):
    git(tmp_path, "init", "-q")
    return tmp_path


def git(folder, *arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.test"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)


def learn(root, *arguments, **options):
    return known_secrets.learn(find_project(root), *arguments, **options)


def rollout(thread, *prompts, **header):
    path = Path(dirs.codex_home(), "sessions", f"rollout-2026-01-01T00-00-00-{thread}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    entries = [] if path.exists() else [{"type": "session_meta", "payload": header}]
    for prompt in prompts:
        item = {"type": "UserMessage", "content": [{"text": prompt}]}
        entries.append({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
    with path.open("a") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in entries)
    return str(path)


@pytest.mark.parametrize(
    ("block", "secret"),
    [
        (f"ann / {VALUE}", VALUE),
        (f"log in as ann with {VALUE}, then wait", VALUE),
        (f"ann:{VALUE}", VALUE),
        (f'it is "{VALUE}".', VALUE),
        ("the password is correct horse battery staple", "correct horse battery staple"),
        ("user: ann\npassword: swordfish", "swordfish"),
        ("hunter2", "hunter2"),
        ("pässwörd-Ünï-9", "pässwörd-Ünï-9"),
    ],
)
def test_what_stands_in_private_is_masked_when_it_comes_back(root, block, secret):
    learn(root, text=f"Use <private>{block}</private> please")
    assert redact(f"I ran tool -x{secret} as ann") == f"I ran tool -x{MASK} as ann"


def test_the_prose_of_a_private_block_stays_usable(root):
    learn(root, text=f"<private>connect to the production database using {VALUE}</private>")
    text = "connect the database in production, using psql"
    assert redact(text) == text


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        (f"DB_PASSWORD={VALUE}", VALUE),
        (f"\ufeffDB_PASSWORD={VALUE}\r\nA=1\r", VALUE),
        (f'export DB_PASSWORD = "{VALUE}"  # staging', VALUE),
        (f"DB_PASSWORD={VALUE} # staging", VALUE),
        ("DB_PASSWORD='two words#9'", "two words#9"),
        (f"ACME={RANDOM}", RANDOM),
        (f"DATABASE_URL=postgres://ann:{VALUE}@db/shop", VALUE),
        ("DATABASE_URL=postgres://ann:Heron%40Lamp9@db/shop", "Heron@Lamp9"),
        (f"CONNECTION=Server=db;Password={VALUE};Encrypt=true", VALUE),
        (f"CHAT_WEBHOOK_URL=https://chat.example/in/{RANDOM}", RANDOM),
        (f'SIGNING_KEY="first line\n{RANDOM}\nlast line"', RANDOM),
    ],
)
def test_a_value_of_an_env_file_is_masked_in_any_surroundings(root, line, secret):
    (root / ".env").write_bytes(f"{line}\n".encode())
    assert learn(root).sources_in(secret)
    assert redact(f"got {secret}.") == f"got {MASK}."


@pytest.mark.parametrize(
    "line",
    [
        "POSTGRES_PASSWORD=postgres",
        "DB_PASSWORD=Ab3$x",
        "DB_PASSWORD=changeme123",
        "JWT_SECRET=my-super-secret-key",
        "API_KEY=your-api-key-here",
        "API_KEY=${OTHER_API_KEY}",
        "NODE_ENV=development",
        "SSH_KEY=/home/ann/.ssh/id_ed25519",
        "API_URL=https://api.example/v2",
        f"CLIENT_ID={RANDOM}",
        f"NEXT_PUBLIC_MAPS_KEY={RANDOM}",
        "TOKEN_TTL=86400000",
    ],
)
def test_a_short_common_or_public_value_is_no_secret(root, line):
    (root / ".env").write_text(line)
    assert not learn(root)


def test_a_committed_value_is_no_secret(root):
    (root / "compose.yml").write_text(f"password: {VALUE}\n")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Start")
    (root / ".env").write_text(f"DB_PASSWORD={VALUE}\nAPI_TOKEN={RANDOM}\n")
    assert learn(root).mask(f"{VALUE} {RANDOM}") == redact(f"{VALUE} {RANDOM}") == f"{VALUE} {MASK}"


def test_env_files_are_found_deep_in_a_large_project_but_templates_are_not(root):
    for number in range(60):
        (root / "apps" / f"app{number}" / "config").mkdir(parents=True)
    (root / "apps/app59/config/.env.local").write_text(f"DB_PASSWORD={VALUE}")
    (root / ".env.example").write_text(f"API_TOKEN={RANDOM}")
    assert learn(root).sources_in(f"{VALUE} {RANDOM}") == ["DB_PASSWORD"]
    (root / "apps/app59/config/.env.local").write_text(f"API_TOKEN={RANDOM}")
    assert learn(root).sources_in(f"{VALUE} {RANDOM}") == ["DB_PASSWORD", "API_TOKEN"]


@pytest.mark.linux_only
def test_a_pipe_in_the_place_of_an_env_file_is_not_opened(root):
    os.mkfifo(root / ".env")
    assert not learn(root)


def test_another_process_masks_a_variable_that_it_does_not_get(root, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", VALUE)
    learn(root)
    monkeypatch.delenv("DEPLOY_TOKEN")
    code = "import sys; from hookline.core.redaction import redact; print(redact(sys.argv[1]))"
    assert subprocess.check_output([sys.executable, "-c", code, VALUE], text=True).strip() == MASK


def test_encoded_values_are_masked_and_no_form_is_written_down(root, home):
    value = 'Blue"Heron/Lamp'
    learn(root, text=f"<private>{value}</private>")
    forms = [value, json.dumps(value)[1:-1], quote(value, safe="")]
    forms.append(base64.b64encode(value.encode()).decode())
    assert [redact(form) for form in forms] == [MASK] * 4
    log.error("sample", f"failed on {value}", trace=f"connect({value})")
    written = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"sha256" in written
    assert not any(form.encode() in written for form in [*forms, "Heron"])


def test_a_rollout_is_read_on_from_where_it_was_left(root):
    learn(root, rollout("a", f"<private>{VALUE}</private>"))
    secrets = learn(root, rollout("a", "hello", f"<private>{RANDOM}</private>"))
    assert secrets.mask(f"{VALUE} {RANDOM}") == f"{MASK} {MASK}"


@pytest.mark.parametrize(
    "header",
    [
        {"session_id": "a", "thread_source": "subagent"},
        {"history_base": {"thread_id": "a", "end_byte_offset": 9999}},
    ],
)
def test_a_subagent_or_fork_knows_what_its_parent_was_told(root, header):
    rollout("a", f"<private>{VALUE}</private>")
    assert VALUE in learn(root, rollout("b", "go on", **header))


def test_an_output_without_a_credential_is_searched_only_once(root, monkeypatch):
    searched = []
    monkeypatch.setattr(
        "hookline.core.redaction.outputs.credentials_in_output",
        lambda command, output: searched.append(command) or [],
    )
    path, commands = rollout("a"), [f"rg token src/{number}" for number in range(3)]
    for command in commands:
        item = {"type": "CommandExecution", "command": command, "aggregated_output": "nothing"}
        entry = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
        with open(path, "a") as file:
            print(json.dumps(entry), file=file)
        learn(root, path)
    assert searched == commands


def test_a_credential_that_a_command_printed_is_known_from_then_on(root):
    path = rollout("a")
    with open(path, "a") as file:
        for command, output in [("pass show shop", VALUE), ("cat REVISION", "release-2026-b")]:
            item = {"type": "CommandExecution", "command": command, "aggregated_output": output}
            payload = {"type": "item_completed", "item": item}
            file.write(json.dumps({"type": "event_msg", "payload": payload}) + "\n")
    assert learn(root, path).mask(f"{VALUE} release-2026-b") == f"{MASK} release-2026-b"


def test_a_value_expires_unless_it_is_still_in_use(root, monkeypatch):
    (root / ".env").write_text(f"API_TOKEN={RANDOM}")
    learn(root, text=f"<private>{VALUE}</private>")
    later = time.time() + digests.KEEP_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert learn(root).sources_in(f"{VALUE} {RANDOM}") == ["API_TOKEN"]


def test_values_are_masked_where_nothing_can_be_written(root, monkeypatch):
    monkeypatch.setattr(digests, "_unsaved", [])
    Path(dirs.root("data")).mkdir(parents=True, exist_ok=True)
    Path(dirs.data_dir("secrets")).write_text("in the way")
    learn(root, text=f"<private>{VALUE}</private>")
    assert redact(VALUE) == MASK


def test_version_1_of_the_file_is_read_past_damaged_lines(root):
    stored = {"format": 1, "filter": "20111012", "length": 15, "salt": "00", "project": "p"}
    stored |= {"source": "<private>", "time": int(time.time())}
    stored["sha256"] = "f99f24bde630dccd03566d3ff6f02563ce3d26158444608411317689dc24e0ae"
    path = Path(dirs.make_private(dirs.data_dir("secrets")), "digests.jsonl")
    path.write_text(f'{{"format": 1}}\n{json.dumps(stored)}\n{{"cut sh')
    learn(root, text=f"<private>{RANDOM}</private>")
    assert redact(f"{VALUE} {RANDOM}") == f"{MASK} {MASK}"


@given(st.lists(st.text('abé"0', min_size=6, max_size=12), max_size=30), st.text('abé"0 '))
def test_no_known_value_survives_and_other_text_is_untouched(values, text):
    secrets = Secrets(Digest.of(value, "NAME", "project") for value in values)
    masked = secrets.mask(text + text.join(values))
    assert not any(value in masked for value in values)
    assert (secrets.mask(text) == text) == (not any(value in text for value in values))
