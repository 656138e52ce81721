"""Programs that show files or pass text along."""

from __future__ import annotations

from ..._hookline.core.shell.argv import Options
from ..markers import DOWNLOAD, EVERYTHING, LISTING, UNKNOWN, derived, is_known
from ..state import Call

# What these print is, for our purposes, what they were given.
_PASSING = "cat tac head tail less more most bat batcat sort uniq envsubst iconv pv"
_CHANGING = (
    "nl view od xxd hexdump strings base32 paste join comm column fold fmt rev expand pr diff sdiff"
    " colordiff delta zcat zless xzcat bzcat pbcopy xclip xsel wl-copy pygmentize highlight glow"
    " clip hd shuf split basenc uuencode gron jless tomlq mail sendmail"
)
_SUMMARISING = "wc cmp file md5sum sha1sum sha256sum sha512sum shasum cksum md5"
_VALUED = {
    "head": "-n -c",
    "tail": "-n -c",
    "sort": "-k -t -o -S -T --output",
    "iconv": "-f -t -o --output",
    "diff": "-x -I -U -C -L --exclude --label",
}


def transformed(text: str) -> str:
    """The output of a filter that rewrites lines. A list of paths is still that list."""
    if LISTING in text or EVERYTHING in text:
        return text
    return derived(text)


def _is_glimpse(count: str | None) -> bool:
    """A key's first characters tell which key it is, and no more."""
    number = (count or "").removeprefix("1-").removeprefix("-")
    return number.isdecimal() and len(number) == 1


def _show(call: Call) -> str:
    options = Options(call.args, _VALUED.get(call.name, ""))
    files = options.operands
    call.hides_input = call.name == "diff" and options.has("-q --brief")
    call.hides_input |= call.name == "head" and not files and _is_glimpse(options.value("-c"))
    call.shell.touch("read", *files)
    text = call.text_of(files)
    call.shell.trace.show(text if files else "")
    if call.name in ("sort", "iconv"):
        call.shell.touch("write", *options.values("-o --output"))
    return text if call.name in _PASSING.split() else transformed(text)


def _summarise(call: Call) -> str:
    options = Options(call.args)
    call.hides_input = not (call.name == "cmp" and options.has("-l -b"))
    call.shell.touch("read", *options.operands)
    return UNKNOWN


def _cut(call: Call) -> str:
    options = Options(call.args, "-d -f -c -b --delimiter --fields")
    call.shell.touch("read", *options.operands)
    # The names of settings are no secret.
    call.hides_input = (
        options.value("-d --delimiter") == "=" and options.value("-f --fields") == "1"
    ) or (not options.operands and _is_glimpse(options.value("-c -b")))
    return transformed(call.text_of(options.operands))


def _base64(call: Call) -> str:
    options = Options(call.args, "-w -i -o -b --wrap")
    files = options.operands + options.values("-i")
    call.shell.touch("read", *files)
    text = call.text_of(files)
    if options.has("-d -D --decode") and is_known(text):
        import binascii

        try:
            return binascii.a2b_base64(text).decode(errors="replace")
        except ValueError:
            pass
    return derived(text)


def _editor(call: Call) -> None:
    options = Options(call.args, "-c -u -S --cmd")
    files = [word for word in options.operands if word[:1] != "+"]
    call.shell.touch("read", *files)
    if not options.has("-R"):
        call.shell.touch("write", *files)


def _compress(call: Call) -> str:
    options = Options(call.args, "-o -S -T")
    if options.has("-c --stdout -k --keep -l -t") or call.name == "zstd":
        call.shell.touch("copy", *options.operands)
    else:
        call.shell.touch("move", *options.operands)
    text = call.text_of(options.operands)
    return text if DOWNLOAD in text or options.has("-d") else UNKNOWN


HANDLERS = {
    **dict.fromkeys(f"{_PASSING} {_CHANGING}".split(), _show),
    **dict.fromkeys(_SUMMARISING.split(), _summarise),
    **dict.fromkeys(["vi", "vim", "nvim", "nano", "emacs", "ed", "ex", "dos2unix"], _editor),
    **dict.fromkeys(["gzip", "bzip2", "xz", "zstd"], _compress),
    "cut": _cut,
    "tr": lambda call: transformed(call.text_of([])),
    "base64": _base64,
}
