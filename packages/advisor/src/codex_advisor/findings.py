"""A reviewer's answer: its verdict, its numbered findings, and how they relate to other answers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .names import VERDICTS

_THINKING = re.compile(r"(?s)\A\s*<think>.*?(?:</think>|\Z)")
# "Verdict: plan is flawed" and "Verdict: plan / stop" give no verdict.
_VERDICT = re.compile(
    r"""(?imx) ^[^\w\n]* (?:final\ )? verdict \W+
    (plan(?![*`\ ]*[\w'’])|correction|stop) \b
    (?![*`\ ]*(?:[|/,]|or\b)\W*(?:plan|correction|stop)\b)"""
)
_FINDING = re.compile(r"(?m)^[*#]* ?(\d{1,4})[.)]\** +(\S.*(?:\n[ \t]+\S.*)*)")
_CHECK = re.compile(r"(?im)^\W*finding (\d{1,4})\W+(dealt with|open)\b")
_FILLER = """about add also and are because before but can change code could does for from has have
    into its make must need needs not only should sure that the then this use when which will
    with without would"""
_STEM_LENGTH = 5
_SAME_POINT = 0.5  # the share of the shorter finding's terms that the other must have


@dataclass(frozen=True)
class Review:
    """`text` always opens with `Verdict: <verdict>`, however the reviewer wrote that."""

    verdict: str
    text: str

    @classmethod
    def parse(cls, answer: str) -> Review | None:
        """None unless the answer gives one verdict. A small model may copy out all three."""
        answer = _THINKING.sub("", answer).strip()
        found = list(_VERDICT.finditer(answer))
        distinct = {match[1].lower() for match in found}
        if not found or len(distinct) == len(VERDICTS) or (len(distinct) > 1 and found[0].start()):
            return None
        verdict = found[0][1].lower()
        remark, _, rest = answer[found[0].end() :].partition("\n")
        parts = [
            answer[: found[0].start()].strip(),
            remark.strip("*`_ \t").lstrip(".,:;-–— "),
            rest,
        ]
        return cls(verdict, "\n".join([f"Verdict: {verdict}", *filter(None, parts)]))

    @property
    def findings(self) -> list[tuple[int, str]]:
        return _numbered(self.text)


class Findings:
    """A thread's findings, followed from one review to the next through the advice itself.

    Nothing is stored, so a fork or a revert has exactly the findings of the turns that it kept.
    """

    def __init__(self, reviews: Iterable[str]) -> None:
        self.open: dict[int, str] = {}
        self.next_number = 1
        self._seen: set[str] = set()
        for review in reviews:
            self._take(review)

    def unchecked_by(self, review: str) -> list[int]:
        checked = {int(number) for number, _ in _CHECK.findall(review)}
        return [number for number in self.open if number not in checked]

    def _take(self, review: str) -> None:
        for number, status in _CHECK.findall(review):
            if status.lower() == "dealt with":
                self.open.pop(int(number), None)
        for written, text in _numbered(review):
            if text in self._seen:  # reused advice appears twice in the session
                continue
            self._seen.add(text)
            # A reviewer that starts again from 1 must not replace an earlier finding.
            number = max(written, self.next_number)
            self.open[number] = text
            self.next_number = number + 1


def shared_findings(reviews: Mapping[str, Review]) -> list[dict[str, tuple[int, str]]]:
    """The points that several reviewers make, told by their words: a finding for each reviewer."""
    groups: list[dict[str, tuple[int, str]]] = []
    for reviewer, review in reviews.items():
        for number, text in review.findings:
            scored = [
                (max(_overlap(text, other) for _, other in group.values()), group)
                for group in groups
                if reviewer not in group
            ]
            score, best = max(scored, key=lambda pair: pair[0], default=(0.0, {}))
            if score >= _SAME_POINT:
                best[reviewer] = number, text
            else:
                groups.append({reviewer: (number, text)})
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)


def _overlap(first: str, second: str) -> float:
    ours, theirs = _terms(first), _terms(second)
    # Two findings about one file share its name whatever they say, so one term is never enough.
    shared = ours & theirs
    return len(shared) / min(len(ours), len(theirs)) if len(shared) > 1 or ours == theirs else 0


def _terms(finding: str) -> set[str]:
    words = re.findall(r"[\w/-]+\.\w+|\w{3,}", finding.partition(" [unverified")[0].lower())
    terms = {word for word in words if word not in _FILLER.split()}
    return {word[:_STEM_LENGTH] if word.isalpha() else word for word in terms} or {finding}


def _numbered(review: str) -> list[tuple[int, str]]:
    return [(int(number), " ".join(text.split())) for number, text in _FINDING.findall(review)]
