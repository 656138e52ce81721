"""How a file wires an application together: its routes, requests and registrations.

Frameworks' rules record these as expressions. `resolver/wiring.py` evaluates each file's, and
`index/linking.py` joins those of all files, since a URL is put together from several.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from .expressions import UNKNOWN, Expr, string

# In a URL: what follows is the name of a route, which stands for its path.
NAMED = "\x02"
# Begins a route's path that is a regular expression.
PATTERN = "^"

# The outside type of what `Class.as_view()` gives. Its argument is the class.
VIEW = "view of"

# An entry point: a member that overrides none of the project's, but may override a library's.
OVERRIDE = "library:override"

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
EMPTY = string()
_BY_METHOD = tuple((method, method.lower()) for method in HTTP_METHODS)


class Router(NamedTuple):
    """An application, blueprint or list of URLs. Elsewhere it is `ex.router` or `ex.string` of
    its identity, and a variable, class or module stands for "path:name" or "path:"."""

    identity: str
    framework: str
    prefix: Expr = EMPTY
    namespace: str = ""  # begins the names of its routes, with its separator
    is_root: bool = False


class Mount(NamedTuple):
    parent: Expr
    child: Expr
    line: int
    prefix: Expr = EMPTY
    namespace: str = ""
    replaces_prefix: bool = False  # the child's own
    is_default: bool = False  # it counts only if nothing else mounts the child


class Middleware(NamedTuple):
    """Runs for the routes below `prefix` that are added to a router from this line on."""

    router: Expr
    handler: Expr
    line: int
    how: str
    prefix: Expr = EMPTY


class Route(NamedTuple):
    router: Expr
    method: str  # empty for any
    path: Expr
    handler: Expr
    line: int
    framework: str
    name: str = ""
    middleware: tuple[Expr, ...] = ()
    # Where the handler is a class: its method for each HTTP method.
    actions: tuple[tuple[str, str], ...] = _BY_METHOD
    package: str = ""  # that the nearest package.json must depend on


class Request(NamedTuple):
    source: str
    line: int
    method: str
    url: Expr
    # request: it is sent. route-name: a test looks it up. link: other code does. url: a test has
    # a string that fits.
    means: str = "request"


class Registration(NamedTuple):
    """`target` is handed to `holder`, a registry, signal or group of commands, which calls it."""

    holder: Expr
    target: Expr
    how: str
    through: Expr = UNKNOWN  # a function that may store it somewhere else


class EntryPoint(NamedTuple):
    """A symbol that something outside the project loads or calls."""

    key: str
    how: str
    package: str = ""  # as for a route
    # For a method that a library's base class calls: the key of its class, and its line.
    owner: str = ""
    line: int = 0
    in_data: bool = True  # whether a model's or an enum's base calls it too


Fact = Router | Mount | Middleware | Route | Request | Registration | EntryPoint
_KINDS: tuple[Any, ...] = Fact.__args__


class Wiring(list[Fact]):
    routers = 0

    def plain(self) -> list[tuple[int, tuple[Any, ...]]]:
        """Without named tuples, which marshal cannot store."""
        return [(_KINDS.index(type(fact)), tuple(fact)) for fact in self]


def restored(kind: int, fields: tuple[Any, ...]) -> Fact:
    fact: Fact = _KINDS[kind](*fields)
    return fact
