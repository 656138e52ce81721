"""Numbered findings, followed from one review to the next through the advice itself.

Nothing is stored, so a fork or a revert has exactly the findings of the turns that it kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

_FINDING = re.compile(r"(?m)^[*#]* ?(\d{1,4})[.)]\** +(\S.*)")
_CHECK = re.compile(r"(?im)^\W*finding (\d{1,4})\W+(dealt with|open)\b")


class Findings:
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
        for written, text in _FINDING.findall(review):
            if text in self._seen:  # reused advice appears twice in the session
                continue
            self._seen.add(text)
            # A reviewer that starts again from 1 must not replace an earlier finding.
            number = max(int(written), self.next_number)
            self.open[number] = text
            self.next_number = number + 1
