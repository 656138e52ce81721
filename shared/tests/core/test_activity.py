import json
import os
import time

from hookline.core import activity, dirs

DAY = 24 * 3600


def record_at(monkeypatch, days_ago, **counts):
    moment = time.time() - days_ago * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: moment)
        activity.record("sample", **counts)


def test_counts_last_a_week(monkeypatch):
    for days_ago in (30, 7.01, 6.99, 0):
        record_at(monkeypatch, days_ago, recalls=1, tokens=10)
    assert activity.last_week("sample") == {"recalls": 2, "tokens": 20}
    oldest = min(os.listdir(os.path.join(dirs.data_dir("sample"), "activity")))
    assert oldest >= time.strftime("%Y-%m-%d", time.gmtime(time.time() - 8 * DAY))


def test_a_hook_that_is_registered_twice_counts_once():
    activity.record("sample", "call 1", checkpoints=1)
    activity.record("sample", "call 1", checkpoints=1, tokens=5)
    activity.record("sample", "call 2", checkpoints=1)
    assert activity.last_week("sample") == {"checkpoints": 2, "tokens": 5}


def test_version_1_is_read_past_a_torn_line(home):
    folder = home / ".hookline/data/sample/activity"
    folder.mkdir(parents=True)
    line = json.dumps({"format": 1, "time": int(time.time()), "counts": {"notes": 3}})
    (folder / "2026-01-01.jsonl").write_text(f"{line}\n{line[:20]}\n[]\n{line}\n")
    assert activity.last_week("sample") == {"notes": 6}


def test_a_folder_that_cannot_be_written_fails_nothing(home):
    (home / ".hookline").write_text("")
    activity.record("sample", notes=1)
    assert activity.last_week("sample") == {}
