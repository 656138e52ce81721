"""A variable that depends on a branch is judged with each value. Nothing here is run."""

import pytest

# `{0}` and `{1}` are folders. Which of them is deleted cannot be told from the text.
FORMS = [
    'if probe; then d={0}; else d={1}; fi; rm -rf "$d"',
    'd={0}; if probe; then d={1}; fi; rm -rf "$d"/*',
    'd={0}; probe && d={1}; rm -rf "$d"',
    'd={0}; probe || d={1}; old="$d"/; rm -rf "$old"',
    'if a; then d=dist; elif b; then d={0}; else d={1}; fi; rm -rf "$d"',
    'case "$(probe)" in a) d={0};; b) d=dist;; *) d={1};; esac; rm -rf "$d"',
    'pick() {{ if probe; then d={0}; else d={1}; fi; }}; pick; rm -rf "$d"',
    "if probe; then cd {0}; else cd {1}; fi; rm -rf ./*",
    'if (probe) {{ $d = "{0}" }} else {{ $d = "{1}" }}; Remove-Item $d -Recurse',
    'set "d={0}"\nif exist missing.txt set "d={1}"\nrd /s /q %d%',
    'python -c \'import shutil\nd = "{0}"\nif probe(): d = "{1}"\nshutil.rmtree(d)\'',
    'python -c \'import shutil; shutil.rmtree("{0}" if probe() else "{1}")\'',
    'node -e \'let d = "{0}"; if (probe()) d = "{1}"; fs.rmSync(d, {{recursive: true}})\'',
    'node -e \'fs.rmSync(probe() ? "{0}" : "{1}", {{recursive: true}})\'',
]


@pytest.mark.parametrize("form", FORMS)
def test_each_value_is_judged_whatever_the_order(gate, form):
    assert gate.rule(form.format("src", "build")) == "delete-uncommitted"
    assert gate.rule(form.format("build", "src")) == "delete-uncommitted"
    assert gate.rule(form.format("build", "dist")) is None


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ('d=$HOME; if probe; then d=$d/.cache/tool; fi; rm -rf "$d"', "delete-outside"),
        ('if probe; then f=.env; else f=.env.example; fi; cat "$f"', "secret-read"),
        ('b=main; probe && b=feature; git push origin "$b"', "push-protected"),
        ('if probe; then run="rm -rf"; else run=ls; fi; $run src', "delete-uncommitted"),
        # What follows in the same chain, or under the same branch's flag, has that branch's value.
        ('d=src; probe && d=build && rm -rf "$d"', None),
        ("probe && cd build && rm -rf ./*", None),
        ("mkdir -p /tmp/try && cd /tmp/try; rm -rf ./*", None),
        ('d=.; t=0; if probe; then d=$(mktemp -d); t=1; fi; [ $t = 1 ] && rm -rf "$d"', None),
        ('d=src; if probe; then d=build; else exit 1; fi; rm -rf "$d"', None),
        ('d=src; if probe; then d=build; else d=dist; fi; rm -rf "$d"', None),
        ('probe || d=/tmp; case $d in */) ;; *) d=$d/;; esac; rm -rf "$d"work', None),
        ('probe && d=src; [ "$d" = src ] && d=build; rm -rf "$d"', None),
        ('probe && d=src; if ! [ "$d" = build ]; then d=build; fi; rm -rf "$d"', None),
        ('probe && d=src; [ "$d" = docs ] && d=build; rm -rf "$d"', "delete-uncommitted"),
    ],
)
def test_only_values_that_can_arrive_are_judged(gate, command, rule):
    assert gate.rule(command) == rule


def test_check_says_when_there_are_too_many_values(gate):
    arms = "".join(f"{number}) d=/tmp/x{number};; " for number in range(20))
    result = gate.cli("check", f'case "$(probe)" in {arms}esac; rm -rf "$d"')
    assert "Allowed.\nOnly some of the values" in result.output
