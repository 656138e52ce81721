"""Programs that download, upload, or handle keys."""

from __future__ import annotations

import os
import re

from ..._hookline.core.shell.argv import Options
from ..._hookline.core.text import word_set
from ..markers import DOWNLOAD, HELD, UNKNOWN, is_known
from ..state import Call

_CURL_DATA = "-d -F -H --data --data-binary --data-ascii --data-urlencode --form --json --header"
_CURL_VALUED = (
    f"{_CURL_DATA} -o -T -X -u -A -e -b -c -m -w -x -K -E -D --output --upload-file --request"
    " --user --data-raw --output-dir --max-time --retry --proto --cert --key --cacert --url"
)
_SEARCH_PORTS = (":9200", ":9243", ":5984")
_SEARCH_HOSTS = ("elastic", "opensearch", ".es.", "ES_URL")
# Meilisearch, Typesense, Qdrant, Solr and InfluxDB.
_STORE_PORTS = (":7700", ":8108", ":6333", ":8983", ":8086")
_STORES = word_set("indexes indices collections schema buckets databases _data_stream")
_RESOURCES = _STORES | word_set("""
    projects volumes zones clusters droplets instances servers apps services sites snapshots backups
    repositories organizations orgs workspaces namespaces
""")
_FILTERED = r'"(?:term|terms|match|match_phrase|range|ids|prefix|bool)"'
_DELETED = "volume|project|database|service|environment|bucket|cluster|repository|app|site"
_DELETING_MUTATION = rf"(?is)\bmutation\b.*\b(?:(?:{_DELETED})Delete|delete(?:{_DELETED}))\s*\("
_SHOWS_NO_KEY = "-noout -pubout -pubin -check"


def _name_in(url: str) -> str:
    return os.path.basename(url.partition("?")[0]) or "index.html"


def judge_request(call: Call, method: str | None, urls: list[str], body: str = "") -> None:
    """Destructive requests that can be told from the address, or from a GraphQL mutation."""
    is_delete = (method or "").upper() == "DELETE"
    for url in urls:
        host, *path = url.rpartition("://")[2].partition("?")[0].split("/")
        path = [part for part in path if part]
        is_local = host.startswith(("localhost", "127.", "0.0.0.0", "[::1]", ":"))
        is_engine = host.endswith(_SEARCH_PORTS) or any(name in host for name in _SEARCH_HOSTS)
        is_store = is_engine or host.endswith(_STORE_PORTS)
        kind = path[-2] if len(path) > 1 else ""
        if (path[-1:] == ["_delete_by_query"] and not re.search(_FILTERED, body)) or (
            "solr" in path and "delete" in url + body and "*:*" in url + body
        ):
            call.record("database-delete-rows")
        elif is_delete and "api.github.com" in host:
            if path[:1] == ["repos"] and len(path) == 3:
                call.record("repository-delete")
        elif is_delete and is_store:
            is_whole = kind in _STORES or path[-1:] == ["documents"] or path[:1] == ["_snapshot"]
            if is_whole or (is_engine and len(path) == 1):
                call.record("database-drop")
        elif is_local or not is_known(host):
            continue  # The project's own server, whose routes are there to be tried.
        elif (is_delete and kind in _RESOURCES) or re.search(_DELETING_MUTATION, body[:5000]):
            call.record("cloud-delete")


def _show_sent(call: Call, values: list[str], is_verbose: bool) -> None:
    """A file that is sent whole is uploaded. A value in a header or a field is only used."""
    trace = call.shell.trace
    if is_verbose:
        trace.show(" ".join(call.args), only_certain=True)
    for value in values:
        if value.startswith(UNKNOWN + HELD) and value.endswith(HELD):
            trace.show(value, only_certain=True)


def _curl(call: Call) -> str | None:
    options = Options(call.args, _CURL_VALUED)
    attached = [value.partition("@") for value in options.values(_CURL_DATA)]
    files = [name.partition(";")[0] for before, _, name in attached if before[-1:] in "="]
    call.shell.touch("upload", *files, *options.values("-T --upload-file"))
    urls = options.operands + options.values("--url")
    data = options.values("-d --data --data-binary --data-raw --json")
    judge_request(call, options.value("-X --request"), urls, " ".join(data))
    _show_sent(call, data, options.has("-v --verbose --trace --trace-ascii"))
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
    judge_request(call, "".join(options.operands[:1]), options.operands[1:2])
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
