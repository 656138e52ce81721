import pytest

from hookline.core import shell
from hookline.core.shell import ShellLimitError, ShellSyntaxError, calls, comments, parse


def argvs(source):
    return [call.argv for call in calls(source, "/p")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", []),
        ("a  'b c' \"d e\" f\\ g", [["a", "b c", "d e", "f g"]]),
        ("a '' \"\"", [["a", "", ""]]),
        ("a $'x\\ty\\x41\\''", [["a", "x\tyA'"]]),
        ('a "\\$b \\n \\""', [["a", '$b \\n "']]),
        ("a b\\\nc \\\n d", [["a", "bc", "d"]]),
        ("a#b c # d", [["a#b", "c"]]),
        ("X=1 Y='a b' c d=e", [["c", "d=e"]]),
        ("a 2>&1 b >f 3", [["a", "b", "3"]]),
        ("a $(b `c`) <(d)", [["c"], ["b", "`c`"], ["d"], ["a", "$(b `c`)", "<(d)"]]),
        ("x=${y:-$(a)} z=$((1 + $(b)))", [["a"], ["b"]]),
        ("x=$((a); b)", [["a"], ["b"]]),
        ("x=(1 $(a)\n 2); declare -a y=(3)", [["a"], ["declare", "-a", "y=(3)"]]),
        ("echo if then fi", [["echo", "if", "then", "fi"]]),
        ("! time -p a", [["a"]]),
        ("rm !(keep|this)", [["rm", "!(keep|this)"]]),
        ("[[ a < b && $(c) =~ ^(x|y)$ ]]", [["c"]]),
        ("f() { a; }; function g { b; }", [["a"], ["b"]]),
        ("case $x in (a|b) c;; *) d;& e) ;; esac", [["c"], ["d"]]),
        ("for ((i=0; i<3; i++)); do a; done", [["a"]]),
        ("bash -lc 'a | b'", [["a"], ["b"]]),
        ("echo 修复\u00a0🙂", [["echo", "修复\u00a0🙂"]]),
    ],
)
def test_words_of_each_command(source, expected):
    assert argvs(source) == expected


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a <<E\nx $y\nE", "x $y\n"),
        ("a <<'E' 2>&1 | b\n$(c)\nEE\n E\nE\n", "$(c)\nEE\n E\n"),
        ("a <<-E\n\tx\n\tE", "x\n"),
        ("a <<E\nno end", "no end"),
        ("a <<E", ""),
        ("a <<<'x y'", "x y"),
        ("x=\"$(a <<'E'\nit's ) \"\nE\n)\"", "it's ) \"\n"),
        ("x=$(a <<E\nx\nE)", "x\n"),
    ],
)
def test_heredoc_text(source, text):
    assert calls(source, "/p")[0].input == text


def test_only_an_unquoted_heredoc_runs_substitutions():
    assert argvs("a <<E <<'F'\n`b`\nE\n`c`\nF\nd") == [["b"], ["a"], ["d"]]


def test_lists_keep_their_operators():
    script = parse("a && ! b | c || d & e")
    assert [p.after for p in script] == ["", "&&", "||", ""]
    assert [p.negated for p in script] == [False, True, False, False]
    assert [p.background for p in script] == [True, True, True, False]


def test_parameter_parts():
    text, parameter = parse('a"${list[@]:-b c}"')[0].stages[0].words[0].parts
    assert (text.value, text.quoted) == ("a", False)
    assert (parameter.name, parameter.index, parameter.operator) == ("list", "@", ":-")
    assert parameter.quoted
    assert parameter.argument.literal == "b c"


def test_calls_follow_cd_but_not_out_of_a_subshell():
    found = calls("cd a; (cd b; x); y; cd c | z; w; cd $D; v; cd /e; u", "/p")
    folders = {call.program: call.cwd for call in found if call.program != "cd"}
    assert folders == {"x": "/p/a/b", "y": "/p/a", "z": "/p/a", "w": "/p/a", "v": None, "u": "/e"}


def test_calls_know_their_pipes_and_files():
    first, second = calls("/bin/a <in 2>&1 | b >>../out", "/p/q")
    assert (first.program, first.reads, first.writes) == ("a", ["in"], [])
    assert second.piped_from is first
    assert second.resolve(second.writes[0]) == "/p/out"


def test_a_quoted_hash_is_no_comment():
    assert comments("a '# b' <<E # c\n# d\nE\n#e") == ["# c", "#e"]


@pytest.mark.parametrize(
    "source",
    [
        *["a '", 'a "', "a `", "a $(", "a ${b", "a |", "a &&", "| a", "; a", "a ;; b", "a >"],
        *["(a", "a)", "{ a }", "if a; fi", "done", "for x in a; b", "a b (c)", "f() a", "()"],
    ],
)
def test_invalid_commands_name_the_line(source):
    with pytest.raises(ShellSyntaxError, match="line 2"):
        parse("ok\n" + source)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [('a "$(', ')"'), ("( ", " )"), ("{ ", "; }"), ("${a:-", "}"), ("if a; then ", "; fi")],
)
def test_nesting_limit(opener, closer):
    assert calls(opener * shell.MAX_DEPTH + "a" + closer * shell.MAX_DEPTH, "/p")
    with pytest.raises(ShellLimitError, match="100 levels"):
        parse(opener * 101 + "a" + closer * 101)


@pytest.mark.parametrize(
    "source", ["a;" * 20, "a `b;b;b;b;b;b` `c;c;c;c;c;c`", "a <<E\n" + "$b" * 20]
)
def test_a_budget_bounds_the_work(source):
    assert parse(source, budget=100)
    with pytest.raises(shell.ShellBudgetError):
        parse(source, budget=10)


def test_size_limit_counts_bytes():
    assert parse("a" * shell.MAX_BYTES)
    with pytest.raises(ShellLimitError, match="1 MB"):
        parse("é" * (shell.MAX_BYTES // 2 + 1))
