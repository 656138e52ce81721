"""Keys and tokens that their issuers mark with a prefix."""

from __future__ import annotations

import re

from .values import MASK, has_digit, looks_random

_WORD = r"[A-Za-z\d]"
_URL_SAFE = r"[A-Za-z\d_-]"

# Each row has the prefixes, then the pattern of what follows them.
_FORMATS = (
    # AI services
    ("sk- csk- xai- pplx- nvapi- tvly- fc-", _URL_SAFE + "{20,}"),
    ("csk_", _URL_SAFE + "{6,}"),
    ("gsk_ hf_ r8_ lsv2_ pcsk_", r"[A-Za-z\d_]{30,}"),
    # Code hosts and package registries
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"[A-Za-z\d_]{20,}"),
    ("glpat- gldt- glrt- glptt- glcbt- gloas-", _URL_SAFE + r"{20,}(?:\.[a-z\d]{2}\.[a-z\d]+)?"),
    ("npm_ rubygems_ AKCp", _WORD + "{30,}"),
    ("pypi-Ag dckr_pat_ ATATT ATBB CCIPAT_", r"[A-Za-z\d_=-]{24,}"),
    # Clouds
    ("AKIA ASIA ABIA ACCA", r"[A-Z\d]{16}(?![A-Za-z\d])"),
    ("AIza", _URL_SAFE + "{30,}"),
    ("ya29. GOCSPX- 1//0", r"[A-Za-z\d_.-]{19,}[A-Za-z\d_-]"),
    ("dop_v1_ doo_v1_ dor_v1_ dapi sbp_ pul-", r"[\da-f]{32,}"),
    ("sb_secret_ nfp_ vcp_ HRKU- tskey- pscale_pw_ pscale_tkn_", _URL_SAFE + "{20,}"),
    ("hvs. hvb. dp.pt. dp.st. ops_eyJ", r"[A-Za-z\d_.-]{23,}[A-Za-z\d_-]"),
    ("eyJhdXRocyI6", r"[A-Za-z\d+/]{20,}=*"),  # Docker's logins, in base64
    ("AGE-SECRET-KEY-1", _WORD + "{50,}"),
    # Payments and shops
    ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z\d+/]{10,}=*"),
    ("shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp-", _URL_SAFE + "{20,}"),
    # Messages, documents and monitoring
    ("xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", r"[A-Za-z\d-]{10,}"),
    ("SG.", _URL_SAFE + r"{16,32}\." + _URL_SAFE + "{16,}"),
    ("SK key-", r"[\da-f]{32}(?![A-Za-z\d])"),
    ("xkeysib- lin_api_ ntn_ figd_ PMAK- NRAK- phx_", _URL_SAFE + "{24,}"),
    ("sntrys_ sntryu_ glsa_ glc_", r"[A-Za-z\d_+/=]{30,}"),
)
_RESTS = {prefix: rest for prefixes, rest in _FORMATS for prefix in prefixes.split()}

# A key starts a word, or follows an escape such as `\n`, `%3D` or a terminal's colour code.
_START = r"(?:(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%[\dA-F]{2})|(?<=[\d\[]m))"
_JWT = r"eyJ[\w-]{8,}+(?P<signed>\.[\w-]*+(?:\.[\w-]++){1,3})?"
# These have their mark in the middle. Each row has that mark, then the pattern.
_MARKED_INSIDE = (
    (":AA", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),  # Telegram
    ("-us", r"[\da-f]{32}-us\d\d?(?!\d)"),  # Mailchimp
    ("Q~", _START + r"[A-Za-z\d_.~-]{3}\dQ~[A-Za-z\d_.~-]{31,34}"),  # Azure
    ("MT", _START + r"MT[\w-]{22,25}\.[\w-]{6}\.[A-Za-z\d_-]{27,}"),  # Discord
)

# Turns each character that a key may hold into `a`. `?` stands in for all that is not ASCII.
_SHAPES = bytes(97 if chr(n).isalnum() or chr(n) in "_-+/=.:~?" else 32 for n in range(256))
_SHORTEST_KEY = b"a" * 14


def redact_keys(text: str) -> str:
    words = _long_words(text)
    if "csk_" in text:  # the one format that may be shorter
        words += " csk_"
    if not words:
        return text
    for prefix in [prefix for prefix in _RESTS if prefix in words]:
        text = re.sub(f"{_START}{re.escape(prefix)}(?P<rest>{_RESTS[prefix]})", _mask_key, text)
    if "eyJ" in words:
        text = re.sub(_JWT, lambda match: MASK if match["signed"] else match[0], text)
    for mark, pattern in _MARKED_INSIDE:
        if mark in words:
            text = re.sub(pattern, MASK, text)
    return text


def _long_words(text: str) -> str:
    """The small part of a text that is worth searching for a hundred prefixes."""
    shape = text.encode("ascii", "replace").translate(_SHAPES) + b" "
    words = []
    end = 0
    while (start := shape.find(_SHORTEST_KEY, end)) >= 0:
        end = shape.index(b" ", start)
        words.append(text[start:end])
    return " ".join(words)


def _mask_key(match: re.Match[str]) -> str:
    return match[0] if _reads_as_words(match["rest"]) else MASK


def _reads_as_words(rest: str) -> bool:
    """Names share some prefixes with keys: `sk-fading-circle-wrapper`, `hf_hub_download_url`."""
    words = re.split(r"[-_.]", rest)
    if len(words) == 1:
        return len(rest) < 12 and rest.islower() and not has_digit(rest)
    is_short = all(len(word) < (7 if has_digit(word) else 16) for word in words)
    return is_short and not looks_random(" ".join(words))
