"""How a tool is described, and how its patterns match a command line.

A pattern is a row of terms. A term may have alternatives (`rm|remove`) and stars (`delete-*`).

    word     the next operand; one that follows an option is passed over if need be,
             since it may be that option's value, and so is a toolchain such as `+stable`
    ...      any number of operands
    $        no further operand
    -f       this option, anywhere
    !term    no such option or operand, anywhere
    <term    no such operand before the last word, where it would be a subcommand and not a name
"""

from __future__ import annotations

from ..paths import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_MAX_OPERANDS = 40


class ProgramSpec:
    """
    names     the programs, separated by spaces
    dangers   for each rule, the patterns that break it
    dry_run   options besides `--dry-run` and `--help` with which nothing happens
    runs      patterns that a command follows
    enters    patterns that a container's name follows, and then a command to run there
    valued    options with a value that may stand between such a pattern and the command
    naming    options whose value is a name, never a subcommand, as in `mvn -pl deploy test`
    copies    patterns that sources and a destination follow, any of which may be remote
    uploads   patterns that files to send away follow
    posts     patterns whose arguments others will read
    sends     options whose value is a file to send away
    writes    patterns that a file to write follows
    queries   patterns that SQL or code for an ORM follows, or arrives for on standard input
    prints    patterns whose output is one of the markers
    hides_input  patterns that take a secret on standard input and show nothing of it
    denied, allowed   examples, which the tests run
    """

    def __init__(
        self,
        names: str,
        dangers: Mapping[str, Sequence[str]] | None = None,
        *,
        dry_run: str = "",
        runs: Sequence[str] = (),
        enters: Sequence[str] = (),
        valued: str = "",
        naming: str = "",
        copies: Sequence[str] = (),
        uploads: Sequence[str] = (),
        posts: Sequence[str] = (),
        sends: str = "",
        writes: Sequence[str] = (),
        queries: Sequence[str] = (),
        prints: Mapping[str, str] | None = None,
        hides_input: Sequence[str] = (),
        denied: Sequence[str],
        allowed: Sequence[str],
    ) -> None:
        self.names = names.split()
        self.dangers = dangers or {}
        self.dry_run = dry_run
        self.runs = runs
        self.enters = enters
        self.valued = valued
        self.naming = naming.split()
        self.copies = copies
        self.uploads = uploads
        self.posts = posts
        self.sends = sends
        self.writes = writes
        self.queries = queries
        self.prints = prints or {}
        self.hides_input = hides_input
        self.denied = denied
        self.allowed = allowed


class CommandLine:
    """Arguments, ready to be held against many patterns."""

    def __init__(self, args: list[str], naming: Sequence[str] = ()) -> None:
        self.args = args
        self.options = [arg for arg in args if arg[:1] == "-" and not arg.endswith("=false")]
        self.operands = [
            index
            for index, arg in enumerate(args)
            if arg[:1] != "-" and not (index and args[index - 1] in naming)
        ][:_MAX_OPERANDS]

    def match(self, pattern: str) -> list[str] | None:
        """The arguments that follow the pattern's last word, or None if it does not match."""
        return self.match_terms(pattern.split())

    def match_terms(self, terms: list[str]) -> list[str] | None:
        words, groups = [], []
        for term in filter(None, terms):
            if term[0] == "!":
                if self._has(term[1:]):
                    return None
            elif term[0] == "<":
                groups.append(term[1:])
            elif term[0] != "-":
                words.append(term)
            elif not self._has(term):
                return None
        end = self._match_words(words, 0, 0)
        if end is None or any(_is_one_of(arg, term) for term in groups for arg in self.args[:end]):
            return None
        return self.args[end:]

    def first_match(self, patterns: Sequence[str]) -> list[str] | None:
        return next((rest for p in patterns if (rest := self.match(p)) is not None), None)

    def _has(self, term: str) -> bool:
        if term[:1] != "-":
            return any(_is_one_of(self.args[index], term) for index in self.operands)
        return any(_is_option(arg, name) for name in term.split("|") for arg in self.options)

    def _match_words(self, words: list[str], first: int, end: int) -> int | None:
        if not words or words == ["..."]:
            return end
        if words == ["$"]:
            return end if first == len(self.operands) else None
        skips = words[0] == "..."
        word, *rest = words[skips:]
        for position in range(first, len(self.operands)):
            index = self.operands[position]
            if _is_one_of(self.args[index], word):
                found = self._match_words(rest, position + 1, index + 1)
                if found is not None:
                    return found
            previous = self.args[index - 1] if index else ""
            may_be_value = previous[:1] == "-" and "=" not in previous
            if not (skips or may_be_value or self.args[index][:1] == "+"):
                break
        return None


def _is_one_of(arg: str, term: str) -> bool:
    return any(_is_like(arg, choice) for choice in term.split("|"))


def _is_like(arg: str, choice: str) -> bool:
    if len(choice) > 2 and choice[0] == choice[-1] == "*" and "*" not in choice[1:-1]:
        return choice[1:-1] in arg
    return matches(arg, choice)


def _is_option(arg: str, name: str) -> bool:
    if len(name) == 2 and arg[1:].isalpha() and len(arg) < 6:
        return name[1] in arg
    return _is_like(arg, name) or arg.startswith(name + "=")
