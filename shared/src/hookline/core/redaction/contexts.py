"""Secrets that are known by their context: URLs, headers, commands and sentences."""

from __future__ import annotations

import re

from ..text import word_set
from .classify import (
    IN_WORD,
    TRANSLATIONS,
    Hints,
    has_digit,
    is_placeholder,
    is_scrambled,
    kind_of,
    looks_random,
    mask_group,
)

_QUOTE = r"\\?[\"']?"
_OPENING = r"(?P<quote>[\"'])?"
_QUOTED = r"(?:(?!(?P=quote))[^\n]){1,200}+"
_ARGUMENT = rf"{_OPENING}(?P<secret>(?(quote){_QUOTED}|(?![-<>|&]){IN_WORD}++))"
_SAME_COMMAND = r"\b(?:[^\n|;&]|\\\n){0,300}?\s"
_SECRET_VARIABLE = r"[A-Z\d_]{0,60}(?:PASSWORD|SECRET|TOKEN|(?:API|SECRET|ACCESS)_KEY)"
_SCHEMES = "bearer|basic|token|digest|negotiate|ntlm|apikey|api-key|bot|key|ssws|oauth"
_LOGIN = (
    r"[^\s/:\"'<>\[]{0,100}+:(?!\d+[/?#])"
    r"(?P<secret>[^\s/\"<>]{1,200}|[\w+/=]{1,100})@(?=[\w\[$<{])"
)
_PGPASS = rf":(?:5432|\*):[A-Za-z*][\w-]*+:[A-Za-z*][\w-]*+:(?P<secret>{IN_WORD}++)"
_SQL_STRING = r"'(?P<secret>(?:[^'\s]|''){1,200})'"
_STATED = rf"[\"'`]?(?P<secret>(?:(?![，。]){IN_WORD}){{6,200}}(?<![.,;)]))"
_IS = rf"(?: for(?: [\w.@-]{{1,40}}){{1,4}})? (?:is now|is|was|to):? {_STATED}"
_IS_TRANSLATED = (
    rf"(?i)(?:{'|'.join(TRANSLATIONS)})(?: (?:ist|lautet|est?|é|is|är|to|-|—):? |[は은는] ?)"
    rf"(?=[!-~]){_STATED}"
)
_READS_PASSWORD = r"(?:sudo +(?:-\w+ +){0,3}-[a-z]?S|(?:sudo +)?(?:chpasswd|passwd|kinit)\b)"
_ORACLE_USER = (
    r"(?i)\b(?:sql(?:plus|ldr|cl)?|(?:exp|imp)(?:dp)?|rman|dgmgrl|conn(?:ect)?) +"
    r"(?:-\w+ +|target +|userid=){0,3}[\"']?\w{1,60}$"
)
_ACCOUNT = r"[\w.+@-]{2,60}"
_NAMES = "pass secret token key"

# Each row has the hints, one of which the text must hold, a lower-case substring that it must hold
# too, and the pattern.
_ALWAYS_SECRET = (
    ("@", "://", f"://{_LOGIN}"),
    ("@", ":\\/", rf":\\/\\/{_LOGIN}"),  # as PHP writes JSON
    ("%40", "%3a%2f%2f", r"(?i)%3A%2F%2F[\w.-]{0,100}+%3A(?P<secret>[\w.~%-]{1,200}?)%40"),
    (":5432: :*:", ":", _PGPASS),
    ("hooks", "hooks.slack.com/", r"hooks\.slack\.com/[a-z]+/(?P<secret>[A-Z\d]{6,}/[\w/]{16,})"),
    ("hooks", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{20,})"),
    (
        "auth",
        "authorization",
        rf"(?i)authorization{_QUOTE}\]? ?[:=,] ?{_QUOTE}(?:{_SCHEMES}) +"
        r"(?P<secret>(?!(?:token|key|credentials|header|scheme|auth)\b)[^\s\"'`\\,;]++)",
    ),
    (
        "cookie",
        ":",
        rf"(?i)\bcookie{_QUOTE}: ?{_QUOTE}(?P<secret>[\w.-]{{1,100}}=[^\s\"'`\\;]++"
        r"(?:; ?[\w.-]{1,100}=[^\s\"'`\\;]*+)*+)",
    ),
    (
        "curl",
        "-u",
        rf"\bcurl{_SAME_COMMAND}(?:-u ?|--user[ =]){_OPENING}[^\s:\"']{{0,100}}:"
        rf"(?P<secret>(?(quote){_QUOTED}|{IN_WORD}++))",
    ),
    ("sql mariadb", "-p", rf"\b(?:mysql|mariadb)[a-z]{{0,6}}{_SAME_COMMAND}-p{_ARGUMENT}"),
    ("cookie", "=", r"(?i)\bcookie: ?[\w.-]{1,100}=\\?\"(?P<secret>[^\s\"\\]++)"),
    ("curl", "=", rf"\bcurl{_SAME_COMMAND}(?:-b|--cookie) +(?=\S{{1,100}}=){_ARGUMENT}"),
    ("@", "@tcp(", rf"(?<![\"']):(?P<secret>{IN_WORD}{{1,200}})@tcp\("),
    ("@", ":thin:", r":thin:\w{1,100}/(?P<secret>[^\s@]{1,200})@"),
    ("mongo", "-p ", rf"\bmongo[a-z]{{0,7}}{_SAME_COMMAND}-p +(?!\d+:\d){_ARGUMENT}"),
    ("secret", "gh secret", rf"\bgh secret set{_SAME_COMMAND}(?:-b|--body)[ =]{_ARGUMENT}"),
    ("sql", "sqlcmd", rf"\bsqlcmd{_SAME_COMMAND}-P +{_ARGUMENT}"),
    (
        _NAMES,
        "echo ",
        rf"\becho +(?:-n +)?{_ARGUMENT}[\"']? *\|[^\n|;&]{{0,200}}"
        r"(?:--password-stdin|--with-token|secret (?:set|put|create))",
    ),
    (
        "auth",
        "auth",
        rf"(?:\bauth ?= ?|BasicAuth)\([^\n,()]{{1,100}}, ?(?P<quote>[\"'])(?P<secret>{_QUOTED}).\)",
    ),
    (
        "sudo pass",
        "echo ",
        rf"\becho +(?:-[ne] +)?{_ARGUMENT}[\"']? *\| *{_READS_PASSWORD}",
    ),
    (
        "sudo pass",
        "printf ",
        rf"\bprintf +(?:[\"']%s(?:\\n)?[\"'] +)?{_ARGUMENT}[\"']? *\| *{_READS_PASSWORD}",
    ),
    ("sudo pass", "<<<", rf"\b{_READS_PASSWORD}[^\n|;&<]{{0,200}}<<< *{_ARGUMENT}"),
    ("pass", "htpasswd", rf"\bhtpasswd +-[ac-zA-Z]*b[a-mo-zA-Z]* +\S+ +\S+ +{_ARGUMENT}"),
    ("pass", "pass:", rf"-pass(?:in|out|word)? +pass:{_ARGUMENT}"),
    ("ldap", "-w ", rf"\bldap[a-z]{{3,8}}{_SAME_COMMAND}-w +{_ARGUMENT}"),
    ("smbclient", "%", rf"\bsmbclient{_SAME_COMMAND}-U *[\w.\\/-]+%{_ARGUMENT}"),
    (
        "mnemonic phrase",
        "",
        r"(?i:mnemonic|(?:seed|recovery|secret|backup)[ _-]?phrase)\w{0,20}\W{1,6}"
        r"(?P<secret>[a-z]{3,8}(?: [a-z]{3,8}){11,23})\b",
    ),
    ("pass", "sshpass", rf"\bsshpass +-p *{_ARGUMENT}"),
    ("login", "-p", rf"\b(?:docker|podman|az|oc|registry) login{_SAME_COMMAND}-p +{_ARGUMENT}"),
    ("redis-cli", "-a", rf"\bredis-cli{_SAME_COMMAND}-a +{_ARGUMENT}"),
    ("identified", "by '", rf"(?i)\bidentified (?:with \w{{1,40}} )?by {_SQL_STRING}"),
    ("pass", "password '", rf"(?i)\bpassword {_SQL_STRING}"),
    (_NAMES, "env ", rf"\bENV {_SECRET_VARIABLE} +(?!=){_ARGUMENT}"),
    (_NAMES, "env", rf"\([\"']{_SECRET_VARIABLE}[\"'], ?(?=[\"']){_ARGUMENT}"),
    (_NAMES, "value:", rf"name: {_SECRET_VARIABLE}\s{{1,40}}value: {_ARGUMENT}"),
    ("pass", "machine ", r"\bmachine \S{1,200}\s+login \S{1,200}\s+password (?P<secret>\S++)"),
    (
        _NAMES,
        "</",
        r"(?i)<(\w{0,30}(?:password|secret|token|api_?key))>(?P<secret>[^<\n]{1,500})</\1>",
    ),
)

# Here ordinary words stand in the same place as often as secrets do.
_SECRET_UNLESS_A_WORD = (
    ("bearer", "bearer ", r"(?i)\bbearer +(?P<secret>[\w.~+/-]{5,}[\w=]=*)"),
    (
        _NAMES,
        "--",
        r"--[a-z-]{0,30}(?:password|passphrase|token|secret|api-?key|access-key) +" + _ARGUMENT,
    ),
    ("pass", "password ", rf"(?i)\bpassword{_IS}"),
    (" ".join(TRANSLATIONS), "", _IS_TRANSLATED),
    ("pass", "passphrase", rf"(?i)\bpassphrase{_IS}"),
    ("secret", "secret ", rf"(?i)\bsecret{_IS}"),
    ("token", "token ", rf"(?i)\btoken{_IS}"),
    ("key", "api key", rf"(?i)\bapi key{_IS}"),
    (
        ("log in", "sign in", "login", "creds", "credential"),
        "",
        rf"(?i)(?:log ?in|sign in|cred(?:ential)?s)(?:(?::| with| as| are) {_ACCOUNT}"
        rf"(?: / | with | and )|=[a-z][\w.@-]{{1,60}}:(?!/|\d+\b)){_STATED}",
    ),
)
_SECRET_IF_RANDOM = (
    (
        "auth",
        "authorization",
        rf"(?i)authorization{_QUOTE}: *{_QUOTE}[a-z-]{{2,20}}\s{{1,10}}"
        r"(?P<secret>[\w.~+/-]{16,}+=*)",
    ),
    ("_headers=", "", r"_HEADERS=[\"']?(?:\S{0,200}?,)??[\w-]+=(?P<secret>[\w%+/.-]{16,}=*)"),
    ("hooks @", "/incomingwebhook/", r"/IncomingWebhook/(?P<secret>[\da-f]{32})"),
    ("key", " key ", r"(?:Unseal|Recovery) Key \d+: (?P<secret>[\w+/=]{20,})"),
    ("@", "://", r"://(?P<secret>[\w-]{20,200})@"),
    ("sig= signature=", "=", r"(?i)[?&; ](?:sig|[a-z-]{0,10}signature)=(?P<secret>[\w%+/=-]{16,})"),
)
_SECRET_IF_SCRAMBLED = (
    ("pass", "password is ", r"(?i)password is (?P<secret>\w\S{8,127}\w)(?=\s|$)"),
    (
        "@",
        "://",
        r"://[\w.%-]{0,100}+:(?!\d+[/?#])(?P<secret>\S{1,128})@(?=[\w.-]+(?:[:/\s\"']|$))",
    ),
    ("salt key", "define", r"define\( ?'\w+_(?:SALT|KEY)', *'(?P<secret>[^'\n]{32,128})'"),
)
# A plan or diff gives the new value after the old one.
_CHANGE = (
    r"(?<![\w-])(?P<name>[\w-]{2,80}+)(?:\"? *+[=:] (?:\"[^\"\n]{0,500}+\"|\S{1,500}+) [-=]> \""
    r"|\s++├─ \[-\] [^\n]{0,500}+\s++└─ \[\+\] )(?P<secret>[^\"\n]++)"
)


def redact_contexts(text: str, hints: Hints) -> str:
    for wanted, mark, pattern, mask in _RULES:
        if not wanted.isdisjoint(hints.found) and mark in hints.lowered:
            text = re.sub(pattern, mask, text)
    if "@" in hints.found:
        text = re.sub(r"/(?P<secret>[^\s/]{1,100})@[\w/(]", _mask_if_oracle_login, text)
    if hints.has_name and ('> "' in text or "└─ [+]" in text):
        text = re.sub(_CHANGE, _mask_if_named, text)
    return text


def _mask_if_oracle_login(match: re.Match[str]) -> str:
    before = match.string[max(match.start() - 120, 0) : match.start()]
    return _mask(match) if re.search(_ORACLE_USER, before) else match[0]


def _mask_if_named(match: re.Match[str]) -> str:
    return _mask(match) if kind_of(match["name"]) in ("password", "token") else match[0]


def _mask_if_scrambled(match: re.Match[str]) -> str:
    return _mask(match) if is_scrambled(match["secret"].replace(" ", "")) else match[0]


def _mask(match: re.Match[str]) -> str:
    return match[0] if is_placeholder(match["secret"]) else mask_group(match)


def _mask_unless_a_word(match: re.Match[str]) -> str:
    value = match["secret"]
    is_option = match[0].startswith("--")
    if is_option and value.islower() and not re.match(r" [a-z]", match.string[match.end() :][:2]):
        return _mask(match)  # not followed by the rest of a sentence
    is_code = re.fullmatch(
        r"[\w.]+[(\[].*|[./~].*|\d+-[a-z-]+|[a-z]+\d+-[a-z]+ed|[A-Z]{2,4}-\d{1,3}", value
    )
    if looks_random(value) or is_scrambled(value) or (has_digit(value) and not is_code):
        return _mask(match)
    return match[0]


def _mask_if_random(match: re.Match[str]) -> str:
    return _mask(match) if looks_random(match["secret"]) else match[0]


_RULES = [
    (word_set(hints) if isinstance(hints, str) else frozenset(hints), mark, pattern, mask)
    for rows, mask in (
        (_SECRET_IF_SCRAMBLED, _mask_if_scrambled),
        (_ALWAYS_SECRET, _mask),
        (_SECRET_UNLESS_A_WORD, _mask_unless_a_word),
        (_SECRET_IF_RANDOM, _mask_if_random),
    )
    for hints, mark, pattern in rows
]
