"""Programs whose first operand is a pattern or a script, and whose others are files."""

from __future__ import annotations

import os
import re

from ..._hookline.core.shell.argv import Options
from ..effects import IGNORED, Reveal, Search, Selection, Target
from ..expansion import expand_braces
from ..interpreter import run_text
from ..markers import EVERYTHING, LISTING, UNKNOWN, is_known
from ..paths import matches, narrowed, resolve
from ..state import Call
from .reading import transformed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GREP_VALUED = (
    "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir"
    " --context --after-context --before-context"
)
_RG_VALUED = (
    f"{_GREP_VALUED} -g -t -T -r -j -M -E -G --glob --iglob --type --type-not --type-add --replace"
    " --max-depth --max-columns --max-filesize --sort --sortr --color --ignore-file --ignore"
)
_CONTEXT = "-A -B -C --context --after-context --before-context"
_CLASSES = {"alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "digit": "0-9", "upper": "A-Z"}
_CLASSES |= {"lower": "a-z", "space": r"\s", "blank": r" \t", "xdigit": "0-9a-fA-F"}
_MAX_LINE = 4000
_MAX_OPERANDS = 400
_NAMES_ONLY = "-l --files-with-matches --files-without-match --files"
# `s/=.*//` and its relatives, which leave the names of settings and drop their values.
_MASKS_VALUES = r"s(.)(?:(?![A-Za-z]{3})[^/|#])*=\\?\)?\(?\.[*+]\)?\$?\1(?![^/|#]*(&|\\2))"
_SHOWS_NAMES = r"keys(\[\])?|length|has\(.*\)|[.\w\[\]]*\.(metadata\.(?!annot)[.\w]+|[nN]ame)"
# `^[A-Z_]*=` and its relatives, for `grep -o`.
_NAMES_OF_SETTINGS = r"\^(\[(\^#?=#?|[\w-]+)\]\\?[*+]?|\\w\\?[*+])+=?"


def _script_and_files(options: Options, script_options: str) -> tuple[list[str], list[str]]:
    if options.has(script_options):
        return options.values(script_options), options.operands
    return options.operands[:1], options.operands[1:]


def _grep(call: Call) -> str:
    is_grep = call.name.endswith("grep")
    options = Options(call.args, _GREP_VALUED if is_grep else _RG_VALUED)
    patterns, files = _script_and_files(options, "-e -f --regexp --file --files")
    recursive = not is_grep or options.has("-r -R --recursive --dereference-recursive")
    if recursive and not files and call.stdin is None:
        files = ["."]
    lists_files = options.has(_NAMES_ONLY + " -L" * is_grep)
    names_only = options.has("-o") and all(
        re.fullmatch(_NAMES_OF_SETTINGS, one) for one in patterns
    )
    if lists_files or names_only or options.has("-q -c --quiet --silent --count"):
        call.hides_input = True
        call.shell.touch("use", *files)
        return _files_with_matches(call, files, options) if lists_files else UNKNOWN
    finds = _matcher(call, patterns, options)
    if files:
        _search(call, files, options, finds, recursive)
    elif finds and not options.has(_CONTEXT):
        for effect in call.shell.trace.output_since(call.start):
            if isinstance(effect, Search | Reveal):
                effect.filters = [*effect.filters, finds]
    return _filtered(call, call.text_of(files), patterns, options.has("-v --invert-match"))


def _matcher(call: Call, patterns: list[str], options: Options) -> Callable[[str], bool] | None:
    """Which lines the search prints, or None if that cannot be known."""
    if options.has("-f --file -U --multiline -z --passthru") or not is_known("".join(patterns)):
        return None
    is_basic = call.name in ("grep", "zgrep") and not options.has(
        "-E -P --extended-regexp --perl-regexp"
    )
    is_fixed = call.name == "fgrep" or options.has("-F --fixed-strings -Q --literal")
    sources = [
        re.escape(line) if is_fixed else _in_python(line, is_basic)
        for pattern in patterns
        for line in pattern.split("\n")
    ]
    source = "|".join(f"(?:{one})" for one in sources)
    if options.has("-w --word-regexp -x --line-regexp"):
        source = rf"(?<!\w)(?:{source})(?!\w)"
    is_smart = (call.name == "ag" or options.has("-S --smart-case")) and source == source.lower()
    flags = re.IGNORECASE if is_smart or options.has("-i --ignore-case") else re.NOFLAG
    is_inverted = options.has("-v --invert-match")

    def finds(line: str) -> bool:
        try:  # Compiled only now: most searches meet no secret file.
            return bool(re.search(source, line[:_MAX_LINE], flags)) != is_inverted
        except (re.error, Warning):
            return True

    return finds


def _in_python(pattern: str, is_basic: bool) -> str:
    for name, members in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", members)
    pattern = re.sub(r"\\[<>]", r"\\b", pattern)
    if not is_basic:
        return pattern
    # In a basic expression these are operators with a backslash, and text without one.
    return re.sub(
        r"\[[^\]]+\]|\\([|(){}+?])|([|(){}+?])|\\.",
        lambda found: found[1] or (f"\\{found[2]}" if found[2] else found[0]),
        pattern,
    )


def _globs(options: Options) -> tuple[list[str], list[str]]:
    """The names that a search is limited to, and those that it leaves out."""
    globs = options.values("-g --glob --iglob --include")
    excluded = [glob[1:] for glob in globs if glob[:1] == "!"]
    excluded += options.values("--exclude --exclude-dir")
    return [glob for glob in globs if glob[:1] != "!"], excluded


def _search(
    call: Call,
    files: list[str],
    options: Options,
    finds: Callable[[str], bool] | None,
    recursive: bool,
) -> None:
    shell = call.shell
    included, excluded = _globs(options)
    included = [name for glob in included for name in expand_braces(glob)]
    excluded = [
        name for glob in excluded + options.values("--ignore") for name in expand_braces(glob)
    ]
    included += [f"*.{kind}" for kind in options.values("-t --type")]
    skips_hidden, skips_ignored = _skipped(call, options)
    for word in files[:_MAX_OPERANDS]:
        for target in resolve(shell, word):
            if not recursive and not target.selection and os.path.isdir(target.path):
                continue
            search = Search(call.name, target, shell.cwd)
            search.finds, search.excluded = finds, excluded
            search.included = included or (target.selection.names if target.selection else ())
            search.is_remote = shell.mounts is not None or not is_known(shell.cwd)
            if not target.selection:
                search.skips_hidden, search.skips_ignored = skips_hidden, skips_ignored
            shell.trace.effects.append(search)
    shell.touch("read", *files[_MAX_OPERANDS:])


def _skipped(call: Call, options: Options) -> tuple[bool, bool]:
    """Whether it passes over hidden files, and over ignored ones."""
    # A glob that names a file overrules what ripgrep would skip.
    if call.name not in ("rg", "ag") or (options.has("-g --glob --iglob") and _globs(options)[0]):
        return False, False
    unrestricted = sum(arg.count("u") for arg in call.args if re.fullmatch(r"-[a-zA-Z]+", arg))
    shows_hidden = unrestricted >= (2 if call.name == "rg" else 1) or options.has("--hidden -.")
    return not shows_hidden, not (unrestricted or options.has("--no-ignore --no-ignore-vcs"))


def _files_with_matches(call: Call, files: list[str], options: Options) -> str:
    included, start = _globs(options)[0], len(call.shell.cwd)

    def accepts(path: str, state: str) -> bool:
        name = os.path.basename(path)
        if not call.name.endswith("grep") and (state == IGNORED or f"{os.sep}." in path[start:]):
            return False
        is_included = not included or any(matches(name, glob) for glob in included)
        return is_included and os.path.isfile(path)

    targets = [target for word in files for target in resolve(call.shell, word)]
    selection = Selection(accepts, included)
    found = [Target(t.path, selection) if os.path.isdir(t.path) else t for t in targets]
    return call.shell.trace.listing(found) + "\n"


def _filtered(call: Call, text: str, patterns: list[str], inverted: bool) -> str:
    """What is left of piped text. Only a pattern that is safe and quick to run is applied."""
    if EVERYTHING in text:
        return text if inverted else UNKNOWN
    source = "|".join(patterns).replace("\\|", "|")
    if LISTING not in text and not (is_known(text) and len(text) < 10_000):
        return transformed(text)
    if len(source) > 200 or source.count("*") + source.count("+") > 2 or "[[" in source:
        return text
    if "?" in source or source.startswith(("^ ", "^.")):
        return text  # It picks by the status letters of `git status`, which a listing lacks.
    try:
        search = re.compile(source.replace(")*", ")").replace(")+", ")")).search
    except re.error:
        return text

    def keeps(line: str) -> bool:
        return bool(search(line)) != inverted

    def keeps_path(path: str) -> bool:
        return keeps(path.removeprefix(call.shell.cwd + os.sep))

    lines = [
        narrowed(call.shell, line, keeps_path) if LISTING in line else line
        for line in text.splitlines()
        if LISTING in line or keeps(line)
    ]
    return "".join(f"{line}\n" for line in lines)


def _edit_or_show(call: Call, files: list[str], in_place: bool) -> str:
    trace = call.shell.trace
    if in_place and files:  # The script may hold a secret, which then goes into the file.
        start = len(trace.effects)
        trace.show(" ".join(call.args), only_certain=True)
        trace.send_since(start, call.shell.path(files[0]))
    call.shell.touch("edit" if in_place else "read", *files)
    return transformed(call.text_of(files))


def _sed(call: Call) -> str:
    # On macOS the suffix of `-i` is an argument of its own, and usually empty.
    args = ["-i" if arg.startswith("-i") else arg for arg in call.args if arg]
    options = Options(args, "-e -f -l --expression --file")
    scripts, files = _script_and_files(options, "-e -f --expression --file")
    in_place = options.has("-i --in-place")
    call.hides_input = not in_place and any(re.search(_MASKS_VALUES, one[:200]) for one in scripts)
    return _edit_or_show(call, files, in_place)


def _awk(call: Call) -> str:
    options = Options(call.args, "-F -v -f -i --file")
    scripts, files = _script_and_files(options, "-f --file")
    script = "".join(scripts)
    uses_values = re.search(r"\$[02-9(N]|print\s*[;}]", script) or "print" not in script
    call.hides_input = options.value("-F") == "=" and not uses_values
    for command in re.findall(r'system\(\s*"([^"]*)"\s*(\)?)', script):
        run_text(call.shell.fork(), command[0] + ("" if command[1] else call.stdin or UNKNOWN))
    files = [word for word in files if not word.partition("=")[0].isidentifier() or "=" not in word]
    return _edit_or_show(call, files, options.value("-i") == "inplace")


def _jq(call: Call) -> str:
    args: list[str] = []
    remaining = iter(call.args)
    for arg in remaining:
        if arg in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            _, value = next(remaining, ""), next(remaining, "")
            call.shell.touch("read", *[value] * arg.endswith("file"))
        elif args or arg not in ("e", "eval"):
            args.append(arg)
    options = Options(args, "-f -o -p --from-file --indent")
    scripts, files = _script_and_files(options, "-f --from-file")
    if call.name == "yq" and not files and call.stdin is None:
        files = scripts
    last = "".join(scripts).rpartition("|")[2].strip()
    call.hides_input = re.fullmatch(_SHOWS_NAMES, last) is not None
    return _edit_or_show(call, files, call.name == "yq" and options.has("-i --inplace"))


def _sd(call: Call) -> str:
    options = Options(call.args, "-f -n")
    return _edit_or_show(call, options.operands[2:], not options.has("-p --preview"))


HANDLERS = {
    **dict.fromkeys(["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack"], _grep),
    **dict.fromkeys(["sed", "gsed"], _sed),
    **dict.fromkeys(["awk", "gawk", "mawk"], _awk),
    **dict.fromkeys(["jq", "yq"], _jq),
    "sd": _sd,
}
