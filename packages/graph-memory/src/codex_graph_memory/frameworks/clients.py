"""Requests to the project's routes: test clients, `fetch`, and URLs made from a route's name."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import Expr
from ..facts import Facts
from ..languages.calls import Argument, Call
from ..wiring import HTTP_METHODS, NAMED, Request
from .rules import JAVA, JAVASCRIPT, PYTHON, strings_matching

VERBS = "get post put patch delete head options"

_URL_OR_NAME = re.compile(rb"""["'`](?:(/[\w{$][^"'`\s]*+)|([\w-]++(?::[\w-]++)++)["'])""")
_CANNOT_BE_A_URL = ("unknown", "outside", "nothing", "tuple", "record", "function", "instance")


def add_request(call: Call, method: str, url: Argument) -> None:
    facts, given = call.facts, url.string
    if not url or (not url.is_literal and url.value[0] in _CANNOT_BE_A_URL):
        return
    # Outside tests, most calls of `get` are a dictionary's.
    if not (facts.is_test or url.is_literal or url.value[0] == "string"):
        return
    start = url.literal or (url.value[1][0] if url.value[0] == "string" and url.value[1] else "/")
    if isinstance(start, str) and not start.startswith(("/", "http", NAMED, "%", "{")):
        if not (facts.is_test and "client" in call.written_receiver.lower()[-12:]):
            return
        given = ex.string("/", given)
    facts.wiring.append(Request(call.source.key, call.line, method.upper(), given))


@PYTHON.call(VERBS)
@JAVA.call(VERBS, when="MockMvc RestAssured restassured RestTemplate")
def _verb(call: Call) -> None:
    add_request(call, call.name, call.argument(0, "url", "path"))


@PYTHON.call("request generic stream")
def _method_then_url(call: Call) -> None:
    method = call.argument(0, "method").literal.upper()
    add_request(call, method if method in HTTP_METHODS else "", call.argument(1, "url", "path"))


@PYTHON.call("open websocket_connect goto", when="client page")
@JAVASCRIPT.call("goto visit")
def _any_method(call: Call) -> None:
    if call.facts.is_test and call.written_receiver:
        add_request(call, call.keyword("method").literal, call.argument(0, "url", "path"))


@JAVASCRIPT.call("fetch $fetch useFetch useSWR")
def _fetch(call: Call) -> None:
    options = call.argument(1)
    method = options.entries.get("method")
    add_request(call, method.literal if method else "" if options else "GET", call.argument(0))


@JAVASCRIPT.call("inject")
def _inject(call: Call) -> None:
    entries = call.argument(0).entries
    if "url" in entries:
        add_request(
            call, entries["method"].literal if "method" in entries else "GET", entries["url"]
        )


@JAVA.call("getForObject getForEntity postForObject postForEntity postForLocation patchForObject")
def _rest_template(call: Call) -> None:
    add_request(call, call.name.partition("For")[0], call.argument(0))


@JAVA.call("exchange uri multipart fileUpload", when="springframework")
def _spring_client(call: Call) -> None:
    written = call.argument(1).written if call.name == "exchange" else call.written_receiver
    method = written.removesuffix("()").rpartition(".")[2].upper()
    add_request(call, method if method in HTTP_METHODS else "", call.argument(0))


@PYTHON.call("reverse reverse_lazy url_for url_path_for redirect resolve_url")
def _url_of_route(call: Call) -> Expr | None:
    name = call.argument(0, "viewname", "endpoint").literal
    if not name or "/" in name:
        return None
    url = ex.string(NAMED + name)
    means = "route-name" if call.facts.is_test else "link"
    call.facts.wiring.append(Request(call.source.key, call.line, "", url, means))
    return None if call.name == "redirect" else url


@PYTHON.file()
@JAVASCRIPT.file()
@JAVA.file()
def _mentioned(facts: Facts, root: Node) -> None:
    """A test may hand a URL or a route's name to a helper, or list it as a parameter."""
    for symbol, line, found in strings_matching(facts, root, _URL_OR_NAME) if facts.is_test else ():
        url = found[1].decode() if found[1] else NAMED + found[2].decode()
        facts.wiring.append(
            Request(symbol.key, line, "", ex.string(url), "url" if found[1] else "route-name")
        )
