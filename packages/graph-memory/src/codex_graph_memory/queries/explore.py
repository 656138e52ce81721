"""From a question in plain words to the definitions that answer it.

Definitions are ranked by BM25 over their names, places and text. A definition then gains from the
ranked ones that it calls or is called by, since an answer is usually one chain of calls. The text
is read for each question, so the index holds no terms and stays quick to update.
"""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from itertools import pairwise

from .._hookline.core.errors import HooklineError
from .comments import without_comments
from .graph import BYTES_PER_TOKEN, CALLABLE_KINDS, IDS, TYPE_KINDS, id_list, is_vendored, nesting
from .grep import text_of
from .targets import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .graph import Data, Graph, Symbol

    # For each definition, those that it calls or uses, with the line.
    Calls = dict[int, dict[int, int]]

_MOST_WORDS = 24
_MOST_SCANNED_BYTES = 100_000_000
_FILES_READ = 60
_CANDIDATES = 80
_MOST_BODIES = 16
_LEADERS = 5
_RELATED = 4
_SHORTEST_BODY = 350
_LONG_CHAIN = 6

_BM25_K1, _BM25_B = 1.2, 0.6
_NAME_WEIGHT, _OWNER_WEIGHT = 1.6, 0.6
_NEIGHBOUR_WEIGHT = 0.5
_LEAST_SHARE = 0.2

_STOP_WORDS = """a about after all also an and any are as at be because been before being between
    but by can code could did do does doing done each else end explain for from function functions
    get gets goes happen happens has have how i if implemented in into is it its many me much my no
    not of on one or other our out own put several should show so some someone such than that the
    their them then there these they this those through to together too turned up us use used was we
    what when where whether which while who why will with without work works would you your"""
_SYNONYMS = (
    "find locate look lookup search resolve choose chosen select pick discover",
    "run execute exec invoke call dispatch perform",
    "create make build construct generate",
    "remove delete drop discard evict trim purge prune",
    "save store write persist",
    "load read fetch retrieve",
    "check validate verify",
    "convert transform coerce cast",
    "error exception failure throw raise",
    "send sent emit publish notify",
    "start begin launch",
    "stop cancel abort shutdown",
    "configuration config settings",
    "authenticate auth login",
    "database db",
    "context ctx",
    "message msg",
    "directory folder dir",
)
_ENDINGS = ("ations", "ation", "ically", "ings", "ing", "ions", "ion", "ies", "ied", "ers", "er")
_SHORT_ENDINGS = ("ed", "es", "ly", "s", "e", "y")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_SAMPLES = re.compile(r"(^|/)(examples?|samples?|docs?|benchmarks?|migrations)/")


def explore(
    graph: Graph,
    question: str,
    path: str | None = None,
    include_tests: bool = False,
    max_tokens: int = 3000,
) -> Data:
    terms = _Terms(question[:2000])
    if not terms.words:
        raise HooklineError("explore needs a question with a word to look for.")
    texts, unsearched = _best_files(graph, terms, path, include_tests)
    symbols, scores = _score_definitions(graph, terms, texts)
    calls = _calls_among(graph, symbols, _best(scores, _CANDIDATES))
    ranked = _without_overlaps([symbols[number] for number in _ranking(symbols, scores, calls)])
    budget = max_tokens * BYTES_PER_TOKEN
    # Some room is kept for the call paths, the further definitions and the notes.
    room = min(budget // 4, 1100)
    shown = _bodies(ranked, texts, terms, calls, budget - room)
    room -= 150
    chains = map(" -> ".join, _call_paths(graph, ranked[: len(shown)], calls))
    paths = [chain for chain in chains if (room := room - len(chain.encode()) - 15) > 0]
    rest = ranked[len(shown) : len(shown) + _RELATED]
    related = [s for s in rest if (room := room - _heading_size(s)) > 0]
    return {
        "callPaths": [{"calls": chain} for chain in paths],
        "definitions": shown,
        "related": [symbol.record() for symbol in related],
        "unmatchedWords": [word for word in terms.words if not terms.idf[word]] or None,
        "filesNotSearched": unsearched or None,
    }


def _stem(word: str) -> str:
    for ending in (*_ENDINGS, *_SHORT_ENDINGS):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_SYNONYM_STEMS = [set(map(_stem, group.split())) for group in _SYNONYMS]


class _Terms:
    """A question's words, and how well a word of the code stands for each."""

    def __init__(self, question: str) -> None:
        words = dict.fromkeys(word.lower() for word in _WORD.findall(question))
        stop_words = _STOP_WORDS.split()
        wanted = [word for word in words if word not in stop_words and len(word) > 1] or [*words]
        self.words = [*{_stem(word): word for word in wanted}.values()][:_MOST_WORDS]
        self.stems = {word: _stem(word) for word in self.words}
        self.idf = dict.fromkeys(self.words, 0.0)
        # What the asker spelt as code, as in `load_app` or `Cart.total`.
        written = re.findall(r"`([^`]+)`|(\w*(?:[a-z][A-Z]|_|\w\.\w)[\w.]*|\w+(?=\())", question)
        self.names = {(quoted or bare).strip(".()") for quoted, bare in written}
        self._matches: dict[str, dict[str, float]] = {}

    def counts(self, text: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for token, count in Counter(_WORD.findall(text)).items():
            for word, likeness in self.matches(token).items():
                found[word] = found.get(word, 0) + count * likeness
        return found

    def matches(self, token: str) -> dict[str, float]:
        if token not in self._matches:
            lower = token.lower()
            alike = ((word, self._likeness(word, lower)) for word in self.words)
            self._matches[token] = {word: likeness for word, likeness in alike if likeness}
        return self._matches[token]

    def _likeness(self, word: str, token: str) -> float:
        stem = self.stems[word]
        if token[:3] != word[:3]:
            if any(stem in group and _stem(token) in group for group in _SYNONYM_STEMS):
                return 0.4
            return 0.4 if len(stem) > 4 and stem in token else 0  # subcommand, unsubscribe
        if token == word or _stem(token) == stem:
            return 1
        if word.startswith(token.removesuffix("s")) and len(word) > len(token) + 2:
            return 0.7  # config, env, auth
        return 0.5 if len(stem) > 3 and token.startswith(stem[:6]) else 0


def _best(scores: dict[int, float], most: int) -> list[int]:
    return sorted(scores, key=lambda number: -scores[number])[:most]


def _saturated(count: float, relative_length: float) -> float:
    return count / (count + _BM25_K1 * (1 - _BM25_B + _BM25_B * relative_length))


def _idf(matching: int, total: int) -> float:
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5)) if matching else 0


def _best_files(
    graph: Graph, terms: _Terms, within: str | None, include_tests: bool
) -> tuple[dict[str, str], int]:
    """The text of the files most likely to hold the answer, and how many were not searched."""
    rows = graph.rows("SELECT path, is_test FROM files ORDER BY is_test, path")
    rows = [row for row in rows if path_matches(row[0], within)]
    own = [p for p, is_test in rows if (include_tests or not is_test) and not is_vendored(p)]
    paths = own or [path for path, _ in rows]
    counts: dict[str, tuple[int, list[int]]] = {}
    room = _MOST_SCANNED_BYTES
    for path in paths:
        if room < 0:
            break
        text = text_of(os.path.join(graph.root, path)).lower()
        room -= len(text)
        counts[path] = len(text), [text.count(stem) for stem in terms.stems.values()]
    average = sum(size for size, _ in counts.values()) / max(len(counts), 1) + 1
    columns = zip(*(found for _, found in counts.values()), strict=True)
    weights = [_idf(sum(map(bool, column)), len(counts)) for column in columns]
    sql = f"SELECT path FROM symbols JOIN files ON files.id = file_id WHERE name IN {IDS}"
    defining = set(graph.column(sql, id_list(name.rpartition(".")[2] for name in terms.names)))

    def score(path: str) -> float:
        size, found = counts[path]
        # A long file is hardly held against its words, since one function may hold them all.
        length = math.sqrt(size / average)
        parts = zip(weights, found, terms.stems.values(), strict=True)
        total = sum(
            w * (_saturated(n, length) + (stem in path.lower()) / 2) for w, n, stem in parts
        )
        return total * (3 if path in defining else 1)

    best = sorted(filter(score, counts), key=score, reverse=True)[:_FILES_READ]
    texts = {path: text_of(os.path.join(graph.root, path)) for path in best}
    return texts, len(paths) - len(counts)


def _definitions(graph: Graph, path: str, text: str) -> Iterator[tuple[Symbol, str]]:
    """Each with its own text. A function owns what is nested in it, and a class its fields."""
    lines = text.split("\n")
    symbols = graph.symbols("f.path = ? AND s.kind != 'namespace'", path)
    by_id = {symbol.id: symbol for symbol in symbols}
    owners: dict[int, Symbol] = {}
    local: set[int] = set()
    for symbol in sorted(symbols, key=lambda s: (s.is_file, nesting(s)), reverse=True):
        parent = by_id.get(symbol.parent_id or 0)
        if parent and (parent.id in local or parent.kind in CALLABLE_KINDS):
            local.add(symbol.id)
        elif symbol.kind not in ("variable", "field") or not parent or parent.is_file:
            start = _comment_start(lines, symbol.start_line)
            owners |= dict.fromkeys(range(start, symbol.end_line + 1), symbol)
    own: dict[Symbol, list[str]] = {}
    for number, line in enumerate(lines, 1):
        if number in owners:
            own.setdefault(owners[number], []).append(line)
    # A file is an answer itself only where it defines nothing, as a template or a script.
    return ((s, "\n".join(held)) for s, held in own.items() if not s.is_file or len(own) == 1)


def _comment_start(lines: list[str], number: int) -> int:
    while 1 < number <= len(lines) and lines[number - 2].lstrip().startswith(("#", "/", "*")):
        number -= 1
    return number


def _score_definitions(
    graph: Graph, terms: _Terms, texts: dict[str, str]
) -> tuple[dict[int, Symbol], dict[int, float]]:
    found = [
        (symbol, len(own), terms.counts(own))
        for path, text in texts.items()
        for symbol, own in _definitions(graph, path, text)
    ]
    average = sum(size for _, size, _ in found) / max(len(found), 1) + 1
    for word in terms.words:
        terms.idf[word] = _idf(sum(word in counts for _, _, counts in found), len(found))
    scores = {}
    for symbol, size, counts in found:
        if score := _score(symbol, terms, counts, size / average):
            scores[symbol.id] = score
    return {symbol.id: symbol for symbol, _, _ in found}, scores


def _score(symbol: Symbol, terms: _Terms, counts: dict[str, float], length: float) -> float:
    is_constructor = symbol.kind == "constructor"
    name = symbol.qualified_name if is_constructor else symbol.name
    in_name = terms.counts(name)
    in_owner = terms.counts(f"{symbol.path} {symbol.qualified_name.removesuffix(name)}")
    parts = _WORD.findall(name)
    # `push` answers a question about pushing better than `push_notification_settings` does.
    precision = sum(bool(terms.matches(part)) for part in parts) / max(len(parts), 1)
    score = covered = 0.0
    for word, idf in terms.idf.items():
        weight = (
            _saturated(counts.get(word, 0), length)
            + _NAME_WEIGHT * min(in_name.get(word, 0), 1) * (1 + precision) / 2
            + _OWNER_WEIGHT * min(in_owner.get(word, 0), 1) * (word not in in_name)
        )
        score += idf * weight
        covered += idf * min(2 * weight, 1)
    score *= 0.5 + covered / (sum(terms.idf.values()) or 1)
    if symbol.name in terms.names or symbol.qualified_name in terms.names:
        score *= 2
    return score * _prior(symbol)


def _prior(symbol: Symbol) -> float:
    """Behaviour is in functions of some length, in the product's own code."""
    lines = symbol.end_line - symbol.start_line + 1
    kind = 1 if symbol.kind in CALLABLE_KINDS else 0.65 if symbol.kind in TYPE_KINDS else 0.5
    return kind * min(0.6 + lines / 20, 1) * (0.6 if _SAMPLES.search(symbol.path) else 1)


def _calls_among(graph: Graph, symbols: dict[int, Symbol], best: list[int]) -> Calls:
    """The links of the best definitions, with what is nested in a function counted as its own."""
    sql = f"SELECT id, parent_id FROM symbols WHERE file_id IN {IDS}"
    parents = dict(graph.rows(sql, id_list({number >> 32 for number in symbols})))

    def owner(number: int | None) -> int | None:
        while number is not None and number not in symbols:
            number = parents.get(number)
        return number

    wanted = set(best)
    members = id_list(number for number in parents if owner(number) in wanted)
    # A link to a page does not call the page's handler.
    select = """SELECT source_id, target_id, line, kind FROM edges
                WHERE kind != 'imports' AND resolution NOT GLOB '*:link' AND"""
    sql = f"{select} source_id IN {IDS} UNION {select} target_id IN {IDS} ORDER BY line"
    calls: Calls = {}
    rows = graph.rows(sql, members, members)
    overrides = {(base, method) for method, base, _, kind in rows if kind == "overrides"}
    for source, target, line, kind in rows:
        caller, callee = owner(source), target if target in symbols else None
        if kind == "overrides":  # a call of the base goes on in the override
            caller, callee = callee, caller
        if caller and callee and caller != callee and symbols[callee].kind in CALLABLE_KINDS:
            is_super = kind == "calls" and (target, source) in overrides
            if not is_super:
                calls.setdefault(caller, {}).setdefault(callee, line)
    return calls


def _ranking(symbols: dict[int, Symbol], scores: dict[int, float], calls: Calls) -> list[int]:
    """A link counts for less when it is one of many. What joins two leaders follows them."""
    callers = Counter(callee for callees in calls.values() for callee in callees)
    gains: dict[int, list[float]] = {}
    for caller, callees in calls.items():
        for callee in callees:
            strength = (max(len(callees) / 4, 1) * max(callers[callee] / 2, 1)) ** -0.35
            # What a definition calls is part of how it works, and its callers are less so.
            gains.setdefault(callee, []).append(strength * scores.get(caller, 0))
            gains.setdefault(caller, []).append(strength * scores.get(callee, 0) * 0.6)
    total = dict(scores)
    for number, gained in gains.items():
        best, second, *_ = sorted([*gained, 0], reverse=True)
        total[number] = total.get(number, 0) + _NEIGHBOUR_WEIGHT * (best + second / 2)
    # The overrides and variants of one name say much the same.
    repeats: Counter[str] = Counter()
    for number in _best(total, _CANDIDATES):
        if symbols[number].kind != "constructor":
            total[number] *= 0.8 ** repeats[symbols[number].name]
            repeats[symbols[number].name] += 1
    least = max(total.values(), default=0) * _LEAST_SHARE
    ranked = [number for number in _best(total, _CANDIDATES) if total[number] > least]
    leaders = ranked[:_LEADERS]
    between = [n for start in leaders for route in _routes(start, leaders, calls) for n in route]
    return [*dict.fromkeys([*leaders, *[n for n in between if n not in leaders][:3], *ranked])]


def _without_overlaps(ranked: list[Symbol]) -> list[Symbol]:
    """Of overloads, and of a class and its methods, only the more specific say anything new."""
    holders = {symbol.parent_id for symbol in ranked[:_MOST_BODIES]}
    unique = {(symbol.path, symbol.qualified_name): symbol for symbol in reversed(ranked)}
    kept = set(unique.values())
    return [symbol for symbol in ranked if symbol in kept and symbol.id not in holders]


def _bodies(
    ranked: list[Symbol], texts: dict[str, str], terms: _Terms, calls: Calls, room: int
) -> list[Data]:
    """The first may take a fifth of the room, and later ones less."""
    shown: list[Data] = []
    leaders = {symbol.id for symbol in ranked[:_MOST_BODIES]}
    whole = room
    for position, symbol in enumerate(ranked[:_MOST_BODIES]):
        heading = _heading_size(symbol)
        share = min(max(int(whole / (5 + position)), _SHORTEST_BODY), room - heading)
        if share < _SHORTEST_BODY:
            break
        sites = {line for callee, line in calls.get(symbol.id, {}).items() if callee in leaders}
        lines = texts[symbol.path].split("\n")[symbol.start_line - 1 : symbol.end_line]
        content, omitted = _excerpt(symbol, lines, terms, sites, share)
        place = {"lineStart": symbol.start_line, "lineEnd": symbol.end_line}
        shown.append(symbol.record(**place, omittedLines=omitted, content=content))
        room -= heading + len(content.encode())
    return shown


def _heading_size(symbol: Symbol) -> int:
    return len(f"{symbol.qualified_name}{symbol.path}".encode()) + 65


def _excerpt(
    symbol: Symbol, lines: list[str], terms: _Terms, sites: set[int], room: int
) -> tuple[str, int]:
    """A body that fits, and how many lines of code it lacks. Comments are the first to go."""
    margin = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    lines = [line[min(margin, len(line) - len(line.lstrip())) :].rstrip() for line in lines]
    code = without_comments("\n".join(lines), symbol.language)
    whole = "\n".join(filter(None, lines))
    if len(whole.encode()) <= min(room, 300 + len("\n".join(filter(None, code)))):
        return whole, 0
    numbered = {n: line[:200] for n, line in enumerate(code, symbol.start_line) if line}
    weights = dict.fromkeys(numbered, 0.0)
    for number, line in numbered.items():
        own = sum(terms.idf[word] for word in terms.counts(line)) + 8 * (number in sites)
        for near in range(number - 3, number + 5):
            if near in weights:
                weights[near] += own / (1 + abs(near - number))
    weights[symbol.line] = math.inf
    order = [number for number in _best(weights, len(weights)) if number in numbered]
    count = len(order)
    while len((text := _join(numbered, set(order[:count]))).encode()) > room and count > 1:
        count = min(count - 1, int(count * max(room / len(text.encode()), 0.5) * 1.05))
    return text, len(order) - count


def _join(numbered: dict[int, str], kept: set[int]) -> str:
    lines: list[str] = []
    gap: list[int] = []
    for number in [*numbered, 0]:
        if number and number not in kept:
            gap.append(number)
            continue
        if gap:
            lines.append(f"... lines {gap[0]}-{gap[-1]}" if len(gap) > 1 else numbered[gap[0]])
            gap = []
        if number:
            lines.append(numbered[number])
    return "\n".join(lines)


def _call_paths(graph: Graph, shown: list[Symbol], calls: Calls) -> list[list[str]]:
    """The longest chains through the shown definitions, with at most two others in each gap."""
    ids = [symbol.id for symbol in shown]
    links = {(start, route[-1]): route for start in ids for route in _routes(start, ids, calls)}
    chains: list[list[int]] = []
    while links and len(chains) < 3:
        chain = max((_longest([start], links) for start in ids), key=len)
        stops = [number for number in chain if number in ids]
        for pair in pairwise(stops):
            del links[pair]
        chains.append(chain)
    names = graph.by_id(number for chain in chains for number in chain)
    return [[names[number].qualified_name for number in chain] for chain in chains]


def _routes(start: int, ends: Iterable[int], calls: Calls) -> Iterator[list[int]]:
    seen = {start}
    queue: list[list[int]] = [[]]
    for route in queue:
        for callee in calls.get(route[-1] if route else start, {}):
            if callee not in seen:
                seen.add(callee)
                if callee in ends:
                    yield [*route, callee]
                elif len(route) < 2:
                    queue.append([*route, callee])


def _longest(chain: list[int], links: dict[tuple[int, int], list[int]]) -> list[int]:
    """Or the first that is long enough, since mutual calls make millions of chains."""
    best = chain
    for (start, end), route in links.items():
        if len(best) >= _LONG_CHAIN:
            break
        if start == chain[-1] and end not in chain:
            best = max(best, _longest(chain + route, links), key=len)
    return best
