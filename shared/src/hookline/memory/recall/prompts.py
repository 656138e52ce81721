"""Tells the prompts that memory cannot help with: go-aheads, routine orders and follow-ups."""

from __future__ import annotations

import re
from itertools import filterfalse

from ..text import is_question
from ..text.english import (
    BACK_REFERENCES,
    COMMON_WORDS,
    CONVERSATIONAL_WORDS,
    EVERYDAY_WORDS,
    QUESTION_WORDS,
    ROUTINE_VERBS,
    ROUTINE_WORDS,
    STOP_WORDS,
    refers_to_past,
)
from ..text.languages import Language
from ..text.words import is_common, is_unspaced, names_in, split_words

# A longer prompt has a subject of its own.
_LONGEST = 240
_FEW = 4
_ANSWERS = {"yes", "yeah", "yea", "yep", "yup", "sure", "no", "nope", "nah", "ok", "okay", "agreed"}
_GIT_WORDS = frozenset(
    {"branch", "merge", "merged", "rebase", "push", "pull", "checkout", "pr", "origin", "cherry"}
)
_VERB = (
    r"(?:^|(?<=[.,;:!?\n-])|\b(?:and|then|please|now|just|you|we|let.?s|ok|yes|yeah) )\s*(?=(\w+))"
)
_BRANCH_OR_TICKET = r"\b[A-Z]{2,}-\d+\b|[\w-]+(?:/[\w-]+)+(?![\w./-]*\.\w)"


def needs_no_memory(prompt: str, *, follow_up: bool = False) -> bool:
    """`follow_up` says that the thread has had a prompt before."""
    if len(prompt) > _LONGEST:
        return False
    if follow_up and _picks_an_option(prompt):
        return True
    words = split_words(prompt, wholes=False)
    if words and words[0][-3:] == words[0][-1] * 3:  # "yesss"
        words[0] = words[0].rstrip(words[0][-1]) + words[0][-1]
        prompt = " ".join([words[0], *prompt.split()[1:]])
    text = "\n".join(
        " ".join(filterfalse(_is_pointer, line.split())) for line in prompt.splitlines()
    )
    if not _GIT_WORDS.isdisjoint(words):
        text = re.sub(_BRANCH_OR_TICKET, " branch ", text)
    known = (STOP_WORDS, EVERYDAY_WORDS, CONVERSATIONAL_WORDS, COMMON_WORDS, ROUTINE_WORDS)
    if len(set(split_words(text, wholes=False)).difference(*known)) > 2 * _FEW:
        return False
    language = Language(text)
    content = [
        word
        for word in language.content_words(text, wholes=False)
        if word not in CONVERSATIONAL_WORDS and not (word.isdigit() and len(word) < 3)
    ]
    if not content:
        return True
    if names_in(text) or (refers_to_past(text) and not any(map(_is_routine, content))):
        return False
    routine = {word for word in content if _is_routine(word)} | _ordered_verbs(text, content)
    topics = {*content} - routine - EVERYDAY_WORDS
    refers_back = not BACK_REFERENCES.isdisjoint(words) or words[0] in CONVERSATIONAL_WORDS
    if not language.is_english or any(map(is_unspaced, topics)):
        most = 3 if any(map(is_unspaced, topics)) else 1
        is_remark = follow_up and len(topics) <= most and not is_question(prompt)
        return is_remark or not topics
    if words[0] in QUESTION_WORDS and not refers_back:
        return False  # "How do we run the tests?" asks about the routine, and does not order it.
    if not topics:
        return True
    specific = sum(
        not (is_common(word) or word.removesuffix("er") in COMMON_WORDS) for word in topics
    )
    if len(routine) >= max(2, len(topics) + specific):
        return True
    if follow_up and not _ANSWERS.isdisjoint(words[:2]):
        return len(routine) >= _FEW or (specific <= 1 and len(topics) <= _FEW)
    return follow_up and refers_back and not specific and len(topics) <= 2


def is_short_order(prompt: str, *, follow_up: bool = False) -> bool:
    """For stored prompts, of which a recall meets many and can afford to judge few."""
    return len(prompt) <= _LONGEST // 3 and needs_no_memory(prompt, follow_up=follow_up)


def _is_pointer(word: str) -> bool:
    """Addresses, issue numbers and commit hashes say where to work, not on what."""
    word = word.strip("()`.,:;?!")
    is_hash = len(word) >= 7 and not word.isalpha() and not word.strip("0123456789abcdef")
    return is_hash or "://" in word or (word[:1] == "#" and word[1:].isdigit())


def _picks_an_option(prompt: str) -> bool:
    """As in "B) please" and "I think 2) is fine"."""
    return any(word[1:2] == ")" and word[0].isalnum() for word in prompt.split()[:3])


def _ordered_verbs(text: str, words: list[str]) -> set[str]:
    verbs = {*words} & ROUTINE_VERBS
    return verbs and verbs & {*re.findall(_VERB, text.lower())}


def _is_routine(word: str) -> bool:
    forms = (word, word.removesuffix("s"), word[:-1] * word.endswith("ed"), word.removesuffix("ed"))
    return not ROUTINE_WORDS.isdisjoint([*forms, word.removesuffix("ing")])
