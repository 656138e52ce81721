"""Reads simple commands with their assignments, redirects and heredocs."""

from __future__ import annotations

import re

from .nodes import Array, Assignment, Command, Redirect, Text, Word
from .words import WordReader

_PLAIN_WORDS = re.compile(r"""[^\t\n|&;()<>\\'"`$#]*""").match
_REDIRECT = r"(\d{1,9}|\{\w{1,99}\})?(<<<|<<-|<<|<>|<&|>>|>&|>\||&>>|&>|[<>](?!\())"
_ASSIGNMENT = r"([A-Za-z_]\w*)(\[[^\]\n;`(]{0,200}\])?(\+?)="


class CommandReader(WordReader):
    def __init__(self, source: str, depth: int = 0) -> None:
        super().__init__(source, depth)
        self.heredocs: list[Redirect] = []
        self.in_substitution = False

    def blanks(self) -> str:
        """Skip spaces and a comment. Return the next character, or "" at the end."""
        source, pos = self.source, self.pos
        while True:
            char = source[pos : pos + 1]
            if char == " " or char == "\t":
                pos += 1
            elif char == "\\" and source.startswith("\n", pos + 1):
                pos += 2
            elif char == "#":
                pos = self.comment(pos)
            else:
                self.pos = pos
                return char

    def comment(self, start: int) -> int:
        """Return where the comment that starts here ends."""
        end = self.source.find("\n", start)
        return len(self.source) if end < 0 else end

    def blank_lines(self) -> str:
        """Like `blanks`, but cross line ends and collect the heredocs that follow them."""
        while (char := self.blanks()) == "\n":
            self.pos += 1
            if self.heredocs:
                self.read_heredocs()
        return char

    def required_word(self) -> Word:
        char = self.blanks()
        word = self.word()
        if not word.source:
            raise self.error(f"unexpected {char!r}" if char else "unexpected end")
        return word

    def array_items(self) -> list[Word]:
        self.descend()
        self.pos += 1
        items = []
        while self.blank_lines() != ")":
            items.append(self.required_word())
        self.pos += 1
        self.depth -= 1
        return items

    def simple_command(self, plain: str) -> Command:
        """Read a command whose leading run of ordinary characters is `plain`."""
        command = Command()
        source, words = self.source, command.words
        while True:
            # Most words need no closer look, and are cut from the source many at a time.
            if plain and (words or "=" not in plain.partition(" ")[0]):
                end = self.pos + len(plain)
                if source[end : end + 1] not in "\t\n|&;)":
                    plain = plain[: plain.rfind(" ") + 1]
                words += [Word(text) for text in plain.split(" ") if text]
                self.pos += len(plain)
            char = self.blanks()
            if char in "\n|;)" or (char == "&" and not source.startswith(">", self.pos + 1)):
                return command
            if char == "(" and words:
                return command
            if char in "<>&0123456789{" and self.redirect(command.redirects):
                pass
            elif words or not self._assignment(command):
                words.append(self.required_word())
            # Looking ahead after each of many assignments would take quadratic time.
            plain = self.plain_run() if words and self.blanks() not in "\n|&;)" else ""

    def plain_run(self) -> str:
        self.spend()
        match = _PLAIN_WORDS(self.source, self.pos)
        return match[0] if match else ""

    def _assignment(self, command: Command) -> bool:
        match = re.compile(_ASSIGNMENT).match(self.source, self.pos)
        if match is None:
            return False
        self.pos = match.end()
        value = self.word()
        appends = bool(match[2] or match[3])
        if match[2] and value.source and not isinstance(value.parts[0], Array):
            value = Word(value.source, [Array(value.source, [value])])
        command.assignments.append(Assignment(match[1], value, appends))
        return True

    def redirect(self, redirects: list[Redirect]) -> bool:
        """Add the redirect that starts here, if one does."""
        match = re.compile(_REDIRECT).match(self.source, self.pos)
        if match is None:
            return False
        self.pos = match.end()
        redirect = Redirect(match[1] or "", match[2], self.required_word())
        redirects.append(redirect)
        if redirect.operator in ("<<", "<<-"):
            self.heredocs.append(redirect)
        return True

    def read_heredocs(self) -> None:
        pending, self.heredocs = self.heredocs, []
        for redirect in pending:
            text = self._heredoc_text(redirect.target.text, redirect.operator == "<<-")
            if any(quote in redirect.target.source for quote in "'\"\\"):
                redirect.body = Word(text, [Text(text, True)])
            else:
                reader = self.nested(text)
                redirect.body = Word(text, reader.quoted_parts(""))
                self.budget = reader.budget

    def _heredoc_text(self, delimiter: str, strips_tabs: bool) -> str:
        """Read past the delimiter's line. Like Bash, accept the end of input in its place."""
        source = self.source
        lines = []
        while self.pos < len(source):
            end = source.find("\n", self.pos) + 1 or len(source)
            line = source[self.pos : end]
            if strips_tabs:
                line = line.lstrip("\t")
            self.pos = end
            if line.startswith(delimiter):
                rest = line[len(delimiter) :]
                if rest in ("", "\n"):
                    break
                if self.in_substitution and rest[0] == ")":
                    self.pos -= len(rest)
                    break
            lines.append(line)
        return "".join(lines)
