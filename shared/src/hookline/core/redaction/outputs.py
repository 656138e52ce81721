"""Commands whose whole output is a credential, which only the command gives away."""

from __future__ import annotations

import re

from .classify import MASK, has_digit, is_placeholder, looks_random

# Every command below holds one of these, in lower case.
HINTS = (
    "token",
    "secret",
    "pass",
    "key",
    "cred",
    "cookie",
    "vault",
    "op ",
    "bao ",
    "ssm",
    "psk",
    "whoami",
)

_REST = r"[^\n;&|]{0,300}?"
_NAME = r"(?:token|secret|passw(?:or)?d|pass\b|(?:api|access|private|master)[-_]?key|credential)"
_KEY_FILE = (
    r"(?:\.key|secrets?/[\w./-]+|(?:token|secret|pass(?:wd|word)?|cookie|credentials?"
    r"|(?:api|priv|private|secret|master)[-_]?key|psk)(?:[-_]?file)?(?:\.txt)?)[\"']?(?![\w./-])"
)
_PRINTERS = (
    # A subcommand that names it: `gh auth token`, `aws ecr get-login-password`, `rails secret`.
    rf"(?!(?:git|grep|rg|ls|find|echo|cd|rm|make)\b)[\w./-]+ {_REST}"
    r"(?:\b(?:auth|create|get|print|show|generate|config get)[ :-][\w:./-]{0,40}?"
    r"(?:token|password|api[-_]?key)\b|token (?:create|get|print)|--show-token|whoami -t)",
    r"(?:\S*/)?(?:rails|rake) secret|wg gen(?:key|psk)|age-keygen|mix phx\.gen\.secret",
    # Password managers and secret stores.
    r"op (?:read|item get)|(?:go)?pass (?!ls|list|find|grep|git)|r?bw get|lpass show|keyring get",
    r"secret-tool lookup|security find-\w+-password|keepassxc-cli show",
    rf"(?:vault|bao) {_REST}(?:-field|print token)",
    rf"[\w./-]+ {_REST}(?:secrets? (?:get|show|versions access|read|view)|get-secret-value)",
    rf"aws {_REST}--with-decryption|az {_REST}(?:keys list|credential show|list-?keys)",
    rf"(?:kubectl|oc|k) {_REST}get {_REST}secrets?\b{_REST}(?:jsonpath|template|\| *[jy]q)",
    # A general command that is asked for a secret-like name.
    rf"(?:printenv|(?:terraform|tofu|pulumi|heroku|aws|npm) {_REST}(?:output|get)) {_REST}{_NAME}",
    rf"(?:echo|printf) {_REST}\$\{{?\w*{_NAME}",
    rf"(?:cat|head|tail|bat|type|Get-Content) {_REST}{_KEY_FILE}",
)
_START = r"(?:^|[;&|\n]|(?:echo|printf) [^\n;&|(]{0,20}\$\(| -- |-l?c [\"']) *+"
_PREFIXES = r"(?:(?:sudo|env|time|rtk|npx|bundle exec|docker exec \S+|\w+=[^\s(]*+) +)*+"
_NO_CREDENTIAL = r"[{\[<]|(?:~|\.{0,2})/[\w.-]+/|https?://[^@]*$|[\w./-]+\.[a-z]{1,4}$|.*:$"


def credentials_in_output(command: str, output: str) -> list[str]:
    """What a command printed, if printing a credential is its purpose."""
    command = command[:4000]
    if len(output) > 20_000 or not any(hint in command.lower() for hint in HINTS):
        return []
    if not re.search(rf"(?i){_START}{_PREFIXES}(?:{'|'.join(_PRINTERS)})", command):
        return []
    words = output.split()
    if re.fullmatch(r'\{(?:"[\w.-]+":"[\w+/=]+",?)+\}', output.strip()):  # a Secret's `.data`
        return re.findall(r':"([^"]+)"', output)
    if len(words) > 1:  # Other commands of the line may have printed the rest.
        lines = (line.strip() for line in output.splitlines())
        words = [line for line in lines if " " not in line and _is_no_word(line)]
    words = [word.strip("\"'") for word in words]
    return [
        word
        for word in words
        if len(word) >= 6 and not is_placeholder(word) and not re.match(_NO_CREDENTIAL, word)
    ]


def mask_output(command: str, output: str) -> str:
    """A command's output without the credential that it prints. `redact` it as well."""
    for credential in credentials_in_output(command, output):
        output = output.replace(credential, MASK)
    return output


def _is_no_word(value: str) -> bool:
    return looks_random(value) or (has_digit(value) and value not in (value.lower(), value.upper()))
