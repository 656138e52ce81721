"""What the first release stored, here and on crosmos, must stay readable."""

import shutil
import subprocess
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
QUESTION = "Which port does the staging database listen on?"


def test_a_remembered_space_of_format_1_is_found(recall):
    """The file's name counts too: under another, a newer space could become the first one."""
    folder = Path(recall.module("_hookline.core.dirs").data_dir(recall.name), "spaces")
    shutil.copytree(SAMPLES / "spaces-1", folder)
    recall.set(CROSMOS_API_BASE_URL="https://crosmos.example", CROSMOS_API_KEY="made-up-key")
    replica = recall.module("profile").PROFILE.backend()
    space = recall.module("spaces").Space(None, replica)  # with no client, nothing can be asked
    assert space.id() == "0b9d6f5e-3c1a-4f7e-9a52-6d8e1c2b4a70"


def test_a_source_tagged_in_format_1_is_recalled_in_its_project_alone(recall, crosmos):
    crosmos.plant((SAMPLES / "source-1.txt").read_text(encoding="utf-8"))
    assert recall.session().ask(QUESTION) == ""

    recall.enter("clone")
    subprocess.run(["git", "remote", "add", "origin", "git@git.example:team/shop.git"], check=True)
    context = recall.session().ask(QUESTION)
    assert "port 6543" in context
    assert "hookline" not in context


def test_a_tag_of_format_1_still_leads_to_its_record(recall):
    tags, records = recall.module("tags"), recall.module("_hookline.memory.model")
    _, marks = tags.read((SAMPLES / "source-1.txt").read_text(encoding="utf-8"))
    ids = ("75f545025c666fd4", "43756fb846a59108")
    sent = [records.Record(id, "", "", "", "", "git.example/team/shop") for id in ids]
    assert marks == [tags.record_tag(record) for record in sent]
