"""Commands with their output. In a case, `<<…>>` is the secret and `{a24}` is made up anew."""

import base64
import json
import random
import re
import string
from pathlib import Path

import pytest

from hookline.core.redaction import redact
from hookline.core.redaction.outputs import mask_output

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "c": string.ascii_letters,
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + string.digits,
}
WORDS = ["orbit", "maple", "cactus", "velvet", "harbor", "pigeon", "tunnel", "walnut", "ginger"]


def read_cases(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


CASES = read_cases(Path(__file__).with_name("outputs.jsonl"))


def filled(template, chance):
    def made_up(match):
        kind, count = match[1], int(match[2] or 0)
        if kind == "b":
            return base64.b64encode(chance.randbytes(count)).decode()
        if kind == "w":
            return " ".join(chance.choices(WORDS, k=count))
        if kind == "p":
            return f"{chance.choice(WORDS).title()}{chance.randrange(1990, 2030)}!x"
        return "".join(chance.choices(ALPHABETS[kind], k=count))

    return re.sub(r"\{([abcdhluw](?=\d)|p)(\d*)\}", made_up, template)


def fault(case, seed):
    """The redacted text, if it holds part of the secret or has lost part of a look-alike."""
    chance = random.Random(f"{seed} {case}")
    marked = filled(f"{case['command']}\0{case['output']}", chance)
    secret = re.search(r"<<(?!<| ')(.+?)>>", marked)
    text = marked.replace(secret[0], secret[1]) if secret else marked
    command, output = text.split("\0")
    redacted = f"{redact(command)}\0{redact(mask_output(command, output))}"
    if not secret:
        return None if redacted == text else redacted
    value = secret[1]
    parts = {value[start : start + 10] for start in range(max(len(value) - 10, 0) + 1)}
    return redacted if any(part in redacted for part in parts) else None


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_secrets_are_masked_and_look_alikes_survive(kind):
    faults = [fault(case, seed=1) for case in CASES if case["kind"] == kind]
    assert list(filter(None, faults)) == []
