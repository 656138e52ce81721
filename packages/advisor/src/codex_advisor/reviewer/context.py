"""How much a reviewer can read, and how to tell that a server read less than it was sent."""

from __future__ import annotations

import re

from ..failures import Code, Failure

# Sessions and code come to between 3 and 4.5. Where this is too high, a retry corrects it.
_BYTES_PER_TOKEN = 3.3
_MOST_ANSWER_TOKENS = 16_000
# Tokenizers split text at least at these boundaries.
_PIECE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,3}|[^\W\d_]+|\d+|[^\w\s]{2,}")
_OVERFLOW = re.compile(
    r"""(?ix) context.(?:window|length|size) | \bn_ctx\b | input_too_large | max(?:imum)?.model.len
    | (?:prompt|input)\ is\ too\ long | exceeds\ the\ maximum\ number\ of\ tokens"""
)
_CONTEXT_TOKENS = re.compile(
    r"""(?ix) (?: \bn_ctx\b | (?:context|model).(?:window|length|size)(?:\ is|\ of(?:\ only)?)?
    | tokens\ (?:>|allowed) ) [\\":=(\ ]+ (\d[\d,]{2,})"""
)
_PROMPT_TOKENS = re.compile(
    r"""(?ix) (?: n_prompt_tokens | request(?:ed|\ has)? | resulted\ in | too\ long | token\ count )
    [\\":=(\ ]+ (\d[\d,]{2,})"""
)


class Overflow(Failure):
    """A prompt did not fit. The sizes are in tokens, and zero where the server did not say."""

    def __init__(self, code: Code, message: str, context: int, prompt: int = 0) -> None:
        super().__init__(code, message)
        self.context = context
        self.prompt = prompt

    @classmethod
    def from_error(cls, model: str, error: str) -> Overflow | None:
        if not _OVERFLOW.search(error):
            return None
        context, prompt = _number(_CONTEXT_TOKENS, error), _number(_PROMPT_TOKENS, error)
        size = f", which takes {context:,} tokens" if context else ""
        message = (
            f"The prompt is too long for {model}{size}. Give its server a larger context, or set"
            " contextTokens in advisor.json."
        )
        return cls(Code.CONTEXT_OVERFLOW, message, context, prompt)

    @classmethod
    def from_cut(cls, model: str, kept: int) -> Overflow:
        message = (
            f"The server of {model} kept only {kept:,} tokens of the prompt, so its answer was"
            " thrown away. Give it a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH)."
        )
        return cls(Code.PROMPT_CUT, message, kept)

    def shorter(self, sent_bytes: int) -> int:
        """The size for the next try."""
        if self.context and self.prompt:
            fitting = sent_bytes * 0.95 * _prompt_tokens(self.context) / self.prompt
        else:
            fitting = max_bytes(self.context) if self.context else sent_bytes * 0.4
        return int(min(fitting, sent_bytes * 0.75))


def max_bytes(context: int) -> int:
    """The size of a prompt that leaves room for the answer in a context of that many tokens."""
    return int(_prompt_tokens(context) * _BYTES_PER_TOKEN)


def was_cut(prompt: str, counted: int) -> bool:
    """Whether a server counted fewer tokens than any tokenizer would. Zero means unknown."""
    ceiling = len(prompt.encode()) // 5
    return 0 < counted < ceiling and counted < 0.9 * len(_PIECE.findall(prompt))


def looks_like_limit(counted: int) -> bool:
    """A prompt that lost only a little is counted as the server's limit, give or take a few."""
    return counted > 500 and any((counted + 2) % step <= 4 for step in (512, 1000))


def _prompt_tokens(context: int) -> int:
    return context - min(context // 4, _MOST_ANSWER_TOKENS)


def _number(pattern: re.Pattern[str], error: str) -> int:
    found = pattern.search(error)
    return int(found[1].replace(",", "")) if found else 0
