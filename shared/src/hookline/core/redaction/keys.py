"""Keys and tokens that their issuers mark with a prefix."""

from __future__ import annotations

import re

from ..text import word_set
from .classify import MASK, has_digit, looks_random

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
    ("glffct- glft- glimt- glagent- glsoat- GR1348941 _gitlab_session=", _URL_SAFE + "{20,}"),
    ("CLOJARS_ rdme_ sgp_", r"[a-z\d_]{40,}"),
    ("API-", r"[A-Z\d]{26,}"),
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
    ("A3T", r"[A-Z\d]{17}(?![A-Za-z\d])"),
    ("LTAI", _WORD + "{12,24}(?![A-Za-z\\d])"),
    ("ABSK bedrock-api-key- cmVmd eyJrIjoi ZXlKaGJHY2lPaU", r"[A-Za-z\d+/]{50,}=*"),
    ("access_token$production$", r"[a-z\d]{16}\$[\da-f]{32}"),
    ("NRAA- NRII- NRIQ-", _URL_SAFE + "{25,}"),
    ("oy2", r"[a-z\d]{43}"),
    ("pk1_ sk1_", r"[\da-f]{64}"),
    ("sm_aat_ sm_pat_ sm_sat_", _WORD + "{16,}"),
    ("v1.0-", r"[\da-f]{24}-[\da-f]{100,}"),
    ("fo1_ pnu_ ico- tk-us- pscale_oauth_ api_org_ p8e- fio-u- s-s4t2ud-", _URL_SAFE + "{32,}"),
    ("dt0c01. pat. sc_", r"[A-Za-z\d]{5,30}\.[\w.-]{30,}"),
    # Payments and shops
    ("FLWSECK- FLWSECK_TEST-", r"[\da-f]{12,32}(?:-X)?"),
    ("EZAK EZTK EAAA EAAC", _URL_SAFE + "{54,}+(?![+/=])"),
    ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z\d+/]{10,}=*"),
    ("shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp-", _URL_SAFE + "{20,}"),
    # Messages, documents and monitoring
    ("xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"[A-Za-z\d-]{10,}"),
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
    (".atlasv1.", _START + r"[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}"),  # Terraform Cloud
    ("_mmk", _START + r"[A-Za-z\d]{6}_[A-Za-z\d]{29}_mmk"),  # MaxMind
    ("/", r"/(?<=\b[12]/)\d{16}(?:/\d{16})?:[\da-f]{32}"),  # Asana
    ("A3-", _START + r"A3-[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}"),  # 1Password
    ("pat", r"pat(?<![A-Za-z\d]pat)[A-Za-z\d]{14}\.[\da-f]{64}"),  # Airtable
    ("|", r"(?<!\d)\d{15,16}\|[\w-]{27,40}"),  # Facebook
)

_PRIVATE_KEY = r"PRIVATE KEY-{5}(?:\\n|\s)++(?:[A-Za-z\d+/]{60,70}(?:\\n|\s)++)?([A-Za-z\d+/]{40,})"
_STAND_IN = r"(?i)example|sample|dummy|fake|test|xxxx|0000|123456|abcdef|^eyJ"

# New issuers appear every month, so a key is also known by its build alone.
_STANDS_ALONE = r"(?<![^\s\"'`=(\[])[A-Za-z\d][A-Za-z\d_.~-]{19,600}+(?![^\s\"'`,;)\]\\])"
_KEY_WORDS = word_set("pat sat aat sk ak key apikey api token secret oauth live test prod")
# Prefixes and labels of what is as random as a key, but no secret.
_ID_WORDS = word_set(
    "id ids uid uuid guid cid sid hash sha md checksum digest integrity etag fingerprint commit rev"
    " revision version build nonce cursor page next continuation pk pub public publishable address"
    " account user org call resp msg chatcmpl cmpl toolu req request run thread asst file batch rs"
    " fc trace span job task evt event dpl prj cs pi price sub signature sig cache tmp blob ssh"
    " image container layer snapshot transaction tx base data"
)

# Turns each character that a key may hold into `a`. `?` stands in for all that is not ASCII.
_SHAPES = bytes(97 if chr(n).isalnum() or chr(n) in "_-+/=.:~?|$" else 32 for n in range(256))
_SHORTEST_KEY = b"a" * 14


def redact_keys(text: str, *, by_build: bool = True) -> str:
    """Without `by_build`, only the formats of known issuers count."""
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
    if by_build and any(map(_is_noise, re.findall(r"[A-Za-z\d]{16,}", words))):
        text = re.sub(_STANDS_ALONE, _mask_unknown_key, text)
    return text


def issued_keys(text: str) -> list[str]:
    """The keys in a known issuer's format that seem real. Of a private key, one line."""
    found = re.findall(_PRIVATE_KEY, text) if "PRIVATE KEY" in text else []
    words = _long_words(text)
    if redact_keys(words, by_build=False) != words:
        candidates = dict.fromkeys(re.findall(r"[\w.~-]{20,}", words))
        found += [word for word in candidates if MASK in redact_keys(word, by_build=False)]
    return [key for key in found if looks_random(key) and not re.search(_STAND_IN, key)]


def _mask_unknown_key(match: re.Match[str]) -> str:
    word = match[0].rstrip(".")
    if not _is_built_like_a_key(word):
        return match[0]
    before = match.string[max(match.start() - 40, 0) : match.start()]
    label = re.findall(r"[a-z]+|[A-Z][a-z]+|[A-Z]+", before.rpartition("\n")[2])[-3:]
    return (
        match[0] if _ID_WORDS.intersection(map(str.lower, label)) else MASK + match[0][len(word) :]
    )


def _is_built_like_a_key(word: str) -> bool:
    """A long random run, which may be the shorter and plainer the more its prefix says."""
    parts = re.split(r"[_.~-]", word)
    run = max(parts, key=len)
    prefix = [part.lower().rstrip("0123456789") for part in parts[: parts.index(run)]]
    if len(run) < 16 or not _is_noise(run) or _ID_WORDS.intersection(prefix):
        return False
    if re.search(r"\.[a-z]{1,5}\d?$", word) or run.startswith(("AAAA", "Qm", "0x", "bafy", "MI")):
        return False  # a file, a public key, or the address of content or a wallet
    if _KEY_WORDS.intersection(prefix):
        return True
    has_both_cases = run not in (run.lower(), run.upper())
    if prefix and len("".join(prefix)) <= 12:
        return len(run) >= (20 if has_both_cases else 32)
    # Lines of base64 are 64 or 76 long, and anything in one case may be a hash.
    return not prefix and has_both_cases and len(run) >= 32 and len(run) not in (64, 76)


def _is_noise(run: str) -> bool:
    if re.fullmatch(r"[\da-f]+|[\dA-F]+", run):
        return not run.isdigit()
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{3,}", run)))
    return in_words < (0.6 if has_digit(run) else 0.35) * len(run) and looks_random(run)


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
