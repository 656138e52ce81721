import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline.core import deadline


@pytest.fixture(params=["main thread", "other thread"])
def run(request, monkeypatch):
    monkeypatch.setattr(deadline, "_GRACE_SECONDS", 0.05)
    if request.param == "main thread":
        yield deadline.run
    else:
        with ThreadPoolExecutor() as pool:
            yield lambda *arguments: pool.submit(deadline.run, *arguments).result()


def test_results_and_faults_come_through(run):
    assert 0 < run(deadline.remaining, 50) <= 50
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0, 50)


def test_an_action_that_is_stuck_is_not_waited_for(run):
    reader, writer = os.pipe()
    with pytest.raises(deadline.DeadlineExceeded):
        run(lambda: os.read(reader, 1), 0.05)
    os.close(writer)


@pytest.mark.linux_only
def test_a_runaway_pattern_is_interrupted():
    with pytest.raises(deadline.DeadlineExceeded):
        deadline.run(lambda: re.match(r"(a+)+b", "a" * 99), 0.05)


def test_an_action_that_meets_the_deadline_itself_may_still_word_its_answer():
    def action():
        try:
            while True:
                deadline.check()
        except deadline.DeadlineExceeded:
            time.sleep(0.05)
            return "too late"

    assert deadline.run(action, 0.05) == "too late"
