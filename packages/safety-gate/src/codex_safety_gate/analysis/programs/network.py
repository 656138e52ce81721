"""Programs that download, upload, or handle keys."""

from __future__ import annotations

import os

from ..._hookline.core.shell.argv import Options
from ..markers import DOWNLOAD
from ..state import Call

_CURL_DATA = "-d -F -H --data --data-binary --data-ascii --data-urlencode --form --json --header"
_CURL_VALUED = (
    f"{_CURL_DATA} -o -T -X -u -A -e -b -c -m -w -x -K -E -D --output --upload-file --request"
    " --user --data-raw --output-dir --max-time --retry --proto --cert --key --cacert --url"
)
_SEARCH_PORTS = (":9200", ":9243")
_SHOWS_NO_KEY = "-noout -pubout -pubin -check"


def _name_in(url: str) -> str:
    return os.path.basename(url.partition("?")[0]) or "index.html"


def _request(call: Call, method: str | None, urls: list[str]) -> None:
    """The few APIs whose destructive requests can be told from the address."""
    for url in urls:
        path = url.partition("://")[2].partition("?")[0].split("/")[1:] or url.split("/")[1:]
        path = [part for part in path if part]
        is_delete = (method or "").upper() == "DELETE"
        if any(port in url for port in _SEARCH_PORTS) and is_delete and len(path) == 1:
            call.record("database-drop")
        if "api.github.com/repos/" in url and is_delete and len(path) == 3:
            call.record("repository-delete")


def _curl(call: Call) -> str | None:
    options = Options(call.args, _CURL_VALUED)
    attached = [value.partition("@") for value in options.values(_CURL_DATA)]
    files = [name.partition(";")[0] for before, _, name in attached if before[-1:] in "="]
    call.shell.touch("upload", *files, *options.values("-T --upload-file"))
    urls = options.operands + options.values("--url")
    _request(call, options.value("-X --request"), urls)
    call.shell.touch("read", *[url[7:] for url in urls if url.startswith("file://")])
    saved = [name for name in options.values("-o --output") if name not in ("-", "/dev/stdout")]
    if options.has("-O --remote-name"):
        saved += map(_name_in, urls)
    for name in saved:
        call.shell.write(os.path.join(options.value("--output-dir") or "", name), DOWNLOAD)
    return None if saved else DOWNLOAD


def _wget(call: Call) -> str | None:
    sent = "--post-file --body-file"
    options = Options(call.args, f"{sent} -O -P -o -d -t -T --output-document --header")
    call.shell.touch("upload", *options.values(sent))
    name = options.value("-O --output-document" if call.name == "wget" else "-o")
    if name in ("-", "/dev/stdout"):
        return DOWNLOAD
    if name:
        call.shell.write(name, DOWNLOAD)
    for url in [] if name else options.operands:
        folder = options.value("-P --directory-prefix -d") or ""
        call.shell.write(os.path.join(folder, _name_in(url)), DOWNLOAD, "create")
    return None


def _httpie(call: Call) -> str:
    options = Options(call.args, "-o -a --output --auth")
    files = [word.partition("@")[2] for word in options.operands if "://" not in word]
    call.shell.touch("upload", *files)
    _request(call, "".join(options.operands[:1]), options.operands[1:2])
    for name in options.values("-o --output"):
        call.shell.write(name, DOWNLOAD)
    return DOWNLOAD


def _openssl(call: Call) -> None:
    options = Options(call.args, "-in -out -keyout -key -inkey")
    command = "".join(call.args[:1])
    prints_key = command in ("rsa", "ec", "dsa", "pkey", "pkcs8", "pkcs12", "base64", "enc")
    is_hidden = options.has(_SHOWS_NO_KEY) and not options.has("-text")
    call.hides_input = not prints_key or is_hidden or options.has("-pubin")
    call.shell.touch("use" if call.hides_input else "read", *options.values("-in"))
    call.shell.touch("write", *options.values("-out -keyout"))


def _ssh_keygen(call: Call) -> None:
    options = Options(call.args, "-f -t -b -C -N -P -R -F -E -a -m -s -I -n -V -Y")
    only_reads = options.has("-l -y -e -i -R -F -H -L -B -s -Y")
    # It asks before it replaces a key, so only an answer on standard input lets it.
    replaces = options.has("-p") or call.stdin is not None
    call.shell.touch("write" if replaces and not only_reads else "use", *options.values("-f"))


HANDLERS = {
    **dict.fromkeys(["wget", "fetch", "aria2c"], _wget),
    **dict.fromkeys(["http", "https", "xh"], _httpie),
    "curl": _curl,
    "openssl": _openssl,
    "ssh-keygen": _ssh_keygen,
}
