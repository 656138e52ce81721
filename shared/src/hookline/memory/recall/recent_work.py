"""The recent work, for a user who picks it up again or asks what was done when."""

from __future__ import annotations

import re
import time
from itertools import islice

from ..model import ASSISTANT, USER
from ..store import rowids
from ..store.sessions import active_sessions, records_in
from ..text import is_question
from ..text.formatting import excerpt
from ..text.periods import ALWAYS, period_in
from .selection import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record, Session
    from ..store import Store
    from ..text.periods import Span

# Most prompts have none of these, and need not pay for compiling the patterns.
_HINTS = (
    *("day", "week", "month", "morning", "noon", "evening", "night", "last", "previous", "left"),
    *("where", "were", "was i", "we been", "stopped", "next", "remaining", "catch me", "pick"),
    *("contin", "resume", "carry on", "keep going", "go on", "weiter", "продолж", "继续", "続け"),
)
_GO_ON = (
    r"(?:(?:ok|okay|hi|hey|so|now|please|let'?s|let us|(?:can|could|shall) (?:we|you)) )*"
    r"(?:continue|resume|carry on|keep going|go on|pick (?:it |this |that )?(?:back )?up"
    r"|weiter(?:machen)?|mach weiter|contin[uú]ar?|продолж\w+|继续|続けて)"
    r"(?: (?:with|on|from|the|our|my|that|this|previous|last|work|working|task|again|please))*"
)
_LOOKING_BACK = (
    r"\bwhere (?:were we|was i|(?:did|had|have) (?:we|i|you) (?:leave|left|stop|get|got))"
    r"|\b(?:we|i|you) (?:left (?:it |things )?off|stopped)\b|\bcatch me up\b|^where are we$"
    r"|\bwhat (?:were we|was i|were you|have we been) (?:working on|doing)"
    r"|^what(?:'s| is| was) (?:still )?(?:left|next|remaining)(?: to do)?$"
    r"|\b(?:continue|resume|finish|what|recap)\b.{0,30}\b(?:last|previous) (?:session|time)$"
    r"|^(?:let'?s |please )?(?:continue|resume|carry on|pick up)\b.{0,30}\b(?:yesterday|last week)"
)
_ASKING = (
    r"\b(?:what|which|how far|anything)\b.{0,60}"
    r"\b(?:did|done|was|were|been|\w{2,}(?<!e)ed|built)\b"
    r"|\b(?:why|where|how|when) did\b|^did (?:we|i|you)\b"
    r"|\b(?:recap|summar\w+|stand-?up|remind me|list|show|tell me)\b.{0,40}"
    r"\b(?:we|i|our|my|work|progress|sessions?|changes)\b"
    r"|^(?:recap|summar\w+)(?: of)?(?: \S+){1,2}$"
)
_LEFT_TO_DO = (
    r"(?i)\b(?:remain|still (?:need|to|ha|miss|fail|open)|to-?do|next steps?|next[,:]|left to|left:"
    r"|not yet|unfinished|follow-up|outstanding|(?:have|did) ?n[o']t)"
)
# A longer request names a subject too, which is searched for.
PLAIN_REQUEST_WORDS = 7
_LONGEST_PROMPT = 300
_SESSIONS, _SESSIONS_IN_PERIOD = 3, 6
_PROMPT, _ANSWER = 250, 600


def asked_span(prompt: str, *, may_pick_up: bool) -> Span | None:
    """The time whose work the prompt asks for. ALWAYS stands for the latest, whenever that was."""
    if len(prompt) > _LONGEST_PROMPT or not any(map(prompt.lower().__contains__, _HINTS)):
        return None
    words = " ".join(re.findall(r"[\w'-]+", prompt.lower().replace("’", "'")))
    if re.search(_ASKING, words) and (span := period_in(words)):
        return span
    if may_pick_up and (re.fullmatch(_GO_ON, words) or re.search(_LOOKING_BACK, words)):
        return ALWAYS
    return None


def recent_work(store: Store, session: Session, span: Span) -> list[Memory]:
    """How the sessions of that time began and ended: this branch's first, then the latest."""
    limit = _SESSIONS if span == ALWAYS else _SESSIONS_IN_PERIOD
    ids = active_sessions(store, session.project, session.branch, span[0])
    if span == ALWAYS:
        ids = [id for id in ids if id != session.id]
    every = ((id, _turns(store, session.project, id, span)) for id in ids)
    found = list(islice(((id, turns) for id, turns in every if turns), 4 * limit))
    work = [turns for id, turns in found if not _is_aside(store, session.project, id, turns)]
    work = (work or [turns for _, turns in found])[:limit]
    if not work and span[1] - span[0] > 6 * 86400 and span[1] > time.time() - 7 * 86400:
        # Late in a week, "last week" may mean the last seven days.
        return [] if span[1] > time.time() else recent_work(store, session, (span[0], ALWAYS[1]))
    most = 1 if span == ALWAYS else _SESSIONS_IN_PERIOD // max(len(work), 1)
    return [Memory(_summary(turns, most, session.branch), 1) for turns in work]


def _turns(store: Store, project: str, session: str, span: Span) -> list[list[Record]]:
    """Each prompt with its final answers, less those that only asked for the recent work."""
    turns: list[list[Record]] = []
    for record in records_in(store, project, session, rowids.MESSAGES, *span):
        if record.details.get("final") is False or {"subagent", "choice"} & record.details.keys():
            continue
        if record.role == USER or not turns:
            turns.append([])
        turns[-1].append(record)
    return [turn for turn in turns if not asked_span(turn[0].text, may_pick_up=False)]


def _is_aside(store: Store, project: str, session: str, turns: list[list[Record]]) -> bool:
    """One quick question, with no tool call."""
    prompt, *answers = turns[0]
    asks = is_question(prompt.text) or re.match(r"(?i)(?:what|who|how|hi|hello)\b", prompt.text)
    is_quick = len(turns) == 1 and asks and sum(len(each.text) for each in answers) < _PROMPT
    return bool(is_quick) and not next(records_in(store, project, session, rowids.TOOLS), None)


def _summary(turns: list[list[Record]], most: int, branch: str) -> list[tuple[Record, str]]:
    """The first prompt, and the last turns."""
    first, last = turns[0][0], turns[-1][-1]
    parts = []
    for record in dict.fromkeys([first, *(each for turn in turns[-most:] for each in turn[:3])]):
        size = _ANSWER if record in turns[-1] else _PROMPT
        text = (
            _ending(record.text, size)
            if record.role == ASSISTANT
            else excerpt(record.text, {}, _PROMPT)
        )
        if record is first and record.branch not in ("", branch):
            text = f"(on branch {record.branch[:60]}) {text}"
        parts.append(
            (record, f"{text} (not answered)" if record is last and last.role == USER else text)
        )
    return parts


def _ending(answer: str, size: int) -> str:
    """Its start, and what it says is left to do, or else its end."""
    if len(answer) <= size:
        return answer
    head, rest = size // 3, size - size // 3
    left = re.compile(_LEFT_TO_DO).search(answer, head)
    start = min(max(left.start() - 60, head), len(answer) - rest) if left else len(answer) - rest
    return f"{answer[:head]}… {answer[start : start + rest]}{'…' * (start + rest < len(answer))}"
