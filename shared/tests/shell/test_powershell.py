"""PowerShell's own parser is the oracle. It only parses: no case is run."""

import json
import os
import random
import subprocess

import pytest

import gate_corpus
from hookline.core.shell import ShellError, ShellLimitError, powershell

ORACLE = """
$ErrorActionPreference = 'Stop'
foreach ($source in Get-Content -Raw $env:SOURCES | ConvertFrom-Json) {
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($source, [ref]$null, [ref]$errors)
    $commands = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    $found = @(foreach ($command in $commands) {
        ,@(foreach ($one in $command.CommandElements) {
            switch ($one.GetType().Name) {
                StringConstantExpressionAst { $one.Value }
                ConstantExpressionAst { $one.Extent.Text }
                CommandParameterAst { '-' + $one.ParameterName }
                default { '$' }
            }
        })
    })
    ConvertTo-Json -Compress -Depth 4 -EscapeHandling EscapeNonAscii @(!$errors, $found)
}
"""
LEAVES = (
    *("a b", "a -b:c -D 'e ''f'' g'", 'a "b`tc ""d"""', "a b`;c d#e", "a b,c , d", "a $b.c $d\\e"),
    *(
        "& 'a b' c",
        ". .\\a.ps1",
        "a 2>&1 > b",
        "a @b",
        "a `\n  b",
        "a @'\n'b' $(c)\n'@",
        "a x'y z'",
    ),
    *("a --b=c -1", 'a @"\nb $(c "d")\n"@', "$a = b c", "[a.b]::c((d), 1)", "a |\n b", "a && b"),
)
FRAMES = (
    *("if ({}) {{ {} }} elseif (1) {{ }}\nelse {{ x }}", "foreach ($a in {}) {{ {} }}", "{}; {}"),
    *("{} # c )\n{}", "try {{ {} }} catch [a.b], [c] {{ {} }}", 'x "$({})" @({})'),
    *("function f([int]$a = 1) {{ {} }}; <# }} #> {}", "$a = @{{ b = $({}); 'c' = {{ {} }} }}"),
    *("switch -regex ({}) {{ 'a' {{ {} }} default {{ }} }}", "do {{ {} }} while ({})"),
    *("$({}).a[0] -join ',' | % {{ {} }}", "$a ? $({}) : -not $({})", "for (;{};) {{ {} }}"),
)


def generated(shuffler, depth):
    if not depth:
        return shuffler.choice(LEAVES)
    frame = shuffler.choice(FRAMES)
    # PowerShell takes only one pipeline for a condition.
    is_condition = frame.startswith(("if", "for", "switch", "do"))
    parts = [generated(shuffler, shuffler.randrange(depth)) for _ in range(2)]
    if '"$(' in frame:
        # Inside a string PowerShell reads these twice over, which we do not copy.
        parts[0] = parts[0].replace('""d""', "d").replace("# c )", "# c")
    return frame.format(*[f"$({part})" if is_condition else part for part in parts])


def ours(source):
    """Whether it parses, and each command's words, with `$` for what is computed."""
    try:
        commands = [node for node in powershell.parse(source).walk() if node.kind == "command"]
    except ShellError:
        return False, []
    plain = ("bare", "string", "number", "parameter")
    return True, sorted([a.text if a.kind in plain else "$" for a in c.children] for c in commands)


@pytest.mark.needs("pwsh")
def test_both_parsers_find_the_same_commands(tmp_path):
    shuffler = random.Random(0)
    cases = [
        case for name in ("samples", "blind") for case in gate_corpus.cases(f"shells/{name}", "/h")
    ]
    sources = [case["command"] for case in cases if "powershell" in case["shell"]]
    sources += [generated(shuffler, 3) for _ in range(300)]
    sources += [
        "a 'b",
        "if (a) b",
        "a < b",
        "a | $b",
        "(a",
        "a }",
        "$a b",
        "try { }",
        "a @'b'@",
        "[ -f a ]",
    ]
    (tmp_path / "sources.json").write_text(json.dumps(sources))
    env = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env["SOURCES"] = str(tmp_path / "sources.json")
    argv = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", ORACLE]
    done = subprocess.run(argv, env=env, capture_output=True, text=True, check=True)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    theirs = [(is_valid, sorted(found) * is_valid) for is_valid, found in answers]
    assert sum(is_valid for is_valid, _ in theirs) > 450
    for source, wanted in sorted(zip(sources, theirs, strict=True), key=lambda one: len(one[0])):
        assert ours(source) == wanted, source


def test_pipelines_give_words_with_aliases_resolved():
    source = "gc .\\a.py -TotalCount:4 | sls 'x y',b; $files = ls $folder"
    assert powershell.pipelines(source) == [
        [["get-content", ".\\a.py", "-TotalCount", "4"], ["select-string", "x y", "b"]],
        [["get-childitem", "$"]],
    ]


def test_damaged_text_is_parsed_or_refused():
    shuffler, outcomes = random.Random(1), set()
    for _ in range(1500):
        source = generated(shuffler, 2)
        cut = shuffler.randrange(len(source))
        noise = shuffler.choice(["", *"(){}[]'\"`$@|&;,.-=<>#\n"])
        outcomes.add(ours(source[:cut] + noise + source[cut + shuffler.randrange(9) :])[0])
    assert outcomes == {True, False}


@pytest.mark.parametrize("opener", ["(", "{", "@{a=", '"$(', "$a=", "$a[", "$a.b(", "!", "1 ? "])
def test_deep_nesting_is_refused(opener):
    with pytest.raises(ShellLimitError):
        powershell.parse(opener * 5000)
