"""PowerShell's own commands. Most act as the POSIX program that does the same job."""

from __future__ import annotations

import os
import re

from ..._hookline.core.shell.powershell import Node, command_name
from ..._hookline.core.text import word_set
from ..effects import Reveal, Run
from ..environment import list_variables
from ..markers import CHECKED, DOWNLOAD, HELD, LISTING, UNKNOWN, is_known
from . import values
from .values import derive, text, texts
from .windows import ANY_DEPTH, Query, is_like, note_builtin, path_of, variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..state import Shell
    from .powershell import Arguments, Session
    from .values import Item, Value

    Handler = Callable[["Invocation"], Value | None]

_COMMON = "erroraction warningaction informationaction errorvariable outvariable progressaction"
_COMMON_SWITCHES = "whatif confirm verbose debug"
_SHORT = {"ea": "erroraction", "wi": "whatif", "lp": "literalpath", "pspath": "literalpath"}
_SHORT |= {"ad": "directory", "af": "file", "wa": "warningaction", "ov": "outvariable"}
_SHORT |= {"type": "itemtype", "args": "argumentlist", "head": "totalcount"}
_PICKS = "literalpath filter include exclude"
# On Linux and macOS these are programs, and on Windows a model often takes them for such.
_ALSO_PROGRAMS = word_set("rm rmdir cp mv cat ls mkdir sort tee diff curl wget sleep ps sc where")
_ALSO_IN_CMD = word_set("del erase rd rmdir dir copy move cd chdir type")
_PASSES_INPUT = word_set("""
    sort-object get-unique out-string out-host out-default format-table format-list format-wide
    group-object convertto-json convertfrom-json convertto-csv convertfrom-csv
    convertfrom-stringdata convertto-securestring join-string compare-object write-output
""")
_SHOWS_NOTHING = word_set("""
    test-path measure-object get-filehash get-command get-process get-service get-date get-member
    get-help get-module get-acl get-itemproperty get-psdrive get-volume get-disk get-random
    get-nettcpconnection get-ciminstance get-computerinfo get-alias get-executionpolicy new-guid
    start-sleep set-strictmode clear-host write-progress write-debug write-verbose test-json
    test-connection test-netconnection new-timespan
""")
_SILENT = ("out-null", "start-sleep", "set-strictmode", "clear-host")
_RULES = {
    "disk": "format-volume clear-disk remove-partition initialize-disk remove-virtualdisk",
    "system": "stop-computer restart-computer remove-localuser remove-vm",
    "publish": "publish-module publish-script publish-psresource",
    "delete-outside": "clear-recyclebin",
    "secret-write": "remove-secret",
    "cloud-delete": """
        remove-azresourcegroup remove-azresource remove-azvm remove-azstorageaccount remove-azdisk
        remove-azstoragecontainer remove-azsqldatabase remove-azsqlserver remove-azkeyvault
        remove-azwebapp remove-azakscluster remove-azcosmosdbaccount remove-s3bucket
        remove-ec2instance remove-ec2volume remove-rdsdbinstance remove-cfnstack remove-ddbtable
    """,
}
_CMDLETS: dict[str, tuple[str, Handler]] = {}


def bind(signature: str, arguments: Arguments) -> dict[str, Value]:
    """Match arguments to `positional | named | switches`, whose names may be shortened.

    Spare values are under "", and under "?" the parameters that fit no name or several.
    """
    positional, named, switches = (part.split() for part in signature.lower().split("|"))
    switches += _COMMON_SWITCHES.split()
    names = [*positional, *switches, *named, *_COMMON.split()]
    bound: dict[str, Value] = {}
    loose, pending = [], arguments[::-1]
    while pending:
        typed, value = pending.pop()
        if not typed:
            loose.append(value or [])
            continue
        key = typed[1:].lower()
        key = key if key in names else _SHORT.get(key, key)
        fits = [key] if key in names else [name for name in names if name.startswith(key)]
        if len(fits) != 1:
            bound.setdefault("?", []).append(typed)
        if fits and value is None and fits[0] not in switches and pending and not pending[-1][0]:
            value = pending.pop()[1]
        bound[fits[0] if fits else key] = ["True"] if value is None else value
    if "literalpath" in bound and "path" in positional:
        bound["path"] = bound["literalpath"]
    for name in positional:
        if name not in bound and loose:
            bound[name] = loose.pop(0)
    bound[""] = [item for value in loose for item in value]
    return bound


class Invocation:
    """One use of a cmdlet."""

    def __init__(self, session: Session, name: str, bound: dict[str, Value], piped: Value | None):
        self.session = session
        self.shell = session.shell
        self.name = name
        self.bound = bound
        self.piped = piped

    def __getitem__(self, name: str) -> Value:
        return self.bound.get(name, [])

    def has(self, switch: str) -> bool:
        return values.truth(self[switch]) is not False

    def path(self, name: str) -> str:
        return self.session.path(self[name])

    def paths(self) -> list[str]:
        """The files that it is given, by name or through the pipeline."""
        words = texts(self["path"] + self[""] if "path" in self.bound else self.piped or [])
        return [path_of(self.shell, one) for one in words if one and not _drive(one)]

    def picked(self) -> list[str]:
        """The same, less what `-Filter`, `-Include` and `-Exclude` leave out."""
        if not (self["filter"] or self["include"] or self["exclude"]):
            return self.paths()
        is_deep = self.has("recurse") and bool(self["filter"] or self["include"])
        return [self.query(ANY_DEPTH if is_deep else 1).listing(self.shell, self.paths())]

    def query(self, depth: int) -> Query:
        kind = "file" if self.has("file") else "folder" if self.has("directory") else ""
        query = Query(depth=depth, kind=kind, shows_hidden=self.has("force") or self.has("hidden"))
        query.required = [texts(self["filter"]), texts(self["include"])]
        query.excluded = texts(self["exclude"])
        return query

    def blocks(self) -> list[Node]:
        return [one for value in self.bound.values() for one in value if isinstance(one, Node)]


def _drive(word: str) -> str:
    """The name of a drive that holds no files, such as `env`."""
    name, colon, _ = word.partition(":")
    return name.lower() if colon and len(name) > 1 and name.isalpha() else ""


def opaque(shell: Shell, name: str) -> Run:
    return Run([name], shell.cwd, is_opaque=True, is_local=True)


def run(session: Session, typed: str, arguments: Arguments, piped: Value | None) -> Value:
    """Run a cmdlet or a program, and return its output."""
    shell, name, lowered = session.shell, command_name(typed), typed.lower()
    words = [w for key, value in arguments for w in [key, *texts(value or [])] if w]
    if lowered in _ALSO_IN_CMD and any(re.fullmatch(r"(/[A-Za-z](:.*)?)+", one) for one in words):
        from .cmd import run_builtin

        return session.program([lowered, *words], piped, run_builtin)
    signature, handler = _CMDLETS.get(name, ("||", None))
    call = Invocation(session, name, bind(signature, arguments), piped)
    if lowered in _ALSO_PROGRAMS and _is_meant_as_program(call, lowered, words):
        return session.native([typed, *words], piped)
    is_cmdlet = re.fullmatch(r"[a-z]+-[a-z\d]+", name) and (typed != lowered or name != lowered)
    if handler or name in _PASSES_INPUT or name in _SHOWS_NOTHING or name in _SILENT:
        note_builtin(shell, [name, *words])
    elif rule := next((rule for rule, names in _RULES.items() if name in names.split()), None):
        shell.trace.effects.append(Run([name, *words], shell.cwd, is_opaque=True))
        if not call.has("whatif"):
            shell.record(rule, " ".join([typed, *words[:12]]))
        return []
    elif is_cmdlet:
        shell.trace.effects.append(Run([name, *words], shell.cwd, is_opaque=True))
    else:
        return session.native([typed, *words], piped)
    preference = session.variables.get("whatifpreference", [])
    is_dry_run = values.truth(call.bound.get("whatif", preference))
    if is_dry_run and name.startswith(("remove", "clear", "copy", "move", "rename", "set-content")):
        return []
    if handler:
        return handler(call) or []
    given = [item for value in call.bound.values() for item in value]
    for block in call.blocks():
        given += session.each(piped or [CHECKED], block)
    if name in _PASSES_INPUT:
        return call[""] + call["inputobject"] if piped is None else piped
    if name in _SHOWS_NOTHING or name in _SILENT:
        return [] if name in _SILENT else [CHECKED]
    return derive(piped or [])


def _is_meant_as_program(call: Invocation, name: str, words: list[str]) -> bool:
    options = [one for one in words if one.startswith("-")]
    if name in ("curl", "wget"):
        return not any(len(one) > 3 and one[1:].lower() in call.bound for one in options) or any(
            one in call["?"] or one[1:2] == "-" for one in options
        )
    if name in ("sort", "where"):
        return call.piped is None
    if name == "sc":
        return "".join(words[:1]) in ("query", "start", "stop", "config", "create", "delete")
    is_posix = any(one.startswith("--") or len(one) < 5 for one in texts(call["?"]))
    return is_posix or any(one.startswith("--") for one in options)


def _cmdlet(names: str, signature: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _CMDLETS.update(dict.fromkeys(names.split(), (signature, handler)))
        return handler

    return register


# Files


@_cmdlet("remove-item", f"path | {_PICKS} stream | recurse force")
def _remove(call: Invocation) -> None:
    for word in texts(call["path"]):
        if _drive(word) in ("hklm", "hkcu", "registry", "cert"):
            call.shell.record("system", f"Remove-Item {word}")
    for path in [] if call["stream"] else call.picked():
        # Without -Recurse it asks about a folder, and what is named was meant to go.
        is_shallow = not call.has("recurse") and (LISTING in path or "*" in path)
        # Its wildcards ignore case, and on Windows a dot hides nothing.
        word = call.query(1).listing(call.shell, [path]) if "*" in os.path.basename(path) else path
        call.shell.touch("unlink" if is_shallow else "delete", word)


@_cmdlet(
    "get-childitem",
    "path filter | literalpath include exclude depth attributes"
    " | recurse force file directory hidden name",
)
def _list(call: Invocation) -> Value:
    if _drive(text(call["path"])):
        return _from_drive(call)
    depth = ANY_DEPTH if call.has("recurse") or call["depth"] else 1
    return [call.query(depth).listing(call.shell, call.paths() or ["."])]


def _from_drive(call: Invocation) -> Value:
    shell, word = call.shell, text(call["path"][:1])
    name = word[4:].lstrip("\\/") or "*"
    if _drive(word) != "env" or call.has("name"):
        return [CHECKED]
    if "*" not in name:
        return [variable(shell, name) or ""]
    start = len(shell.trace.effects)
    list_variables(shell, lambda one: is_like(one, [name]))
    return [shell.trace.capture_since(start) or CHECKED]


def filter_variables(shell: Shell, word: str, keeps: Callable[[Item], bool]) -> str:
    """A list of the environment, less the entries that `Where-Object` drops."""

    def keeps_line(line: str) -> bool:
        name, _, value = line.partition("=")
        return keeps({"name": [name], "key": [name], "value": [value]})

    start = len(shell.trace.effects)
    shell.trace.show(word)
    for effect in shell.trace.effects[start:]:
        if isinstance(effect, Reveal) and effect.lines:
            effect.filters = [*effect.filters, keeps_line]
    return shell.trace.capture_since(start) or word


@_cmdlet("get-item resolve-path convert-path", f"path | {_PICKS} | force relative")
def _item(call: Invocation) -> Value:
    if _drive(text(call["path"])):
        return _from_drive(call)
    return [one if LISTING in one else call.shell.path(one) for one in call.picked()]


@_cmdlet(
    "get-content import-csv format-hex import-clixml import-powershelldatafile",
    f"path | {_PICKS} totalcount first tail last encoding delimiter readcount header"
    " | raw force wait asbytestream",
)
def _read(call: Invocation) -> Value:
    if _drive(text(call["path"])):
        return _from_drive(call)
    if call.name == "format-hex" and HELD in text(call.piped or []):
        return call.piped or []
    paths = [one for one in call.picked() if one != os.devnull]
    code = [call.shell.code_in(one) for one in paths if one.lower().endswith(".ps1")]
    return [*code, *call.session.program(["cat", "--", *paths])] if paths else []


@_cmdlet(
    "select-string",
    "pattern path | literalpath include exclude context encoding inputobject"
    " | simplematch casesensitive quiet list notmatch allmatches raw noemphasis",
)
def _search(call: Invocation) -> Value:
    flags = {"simplematch": "-F", "quiet": "-q", "notmatch": "-v", "context": "-C1"}
    argv = ["grep", "-E", *[flag for name, flag in flags.items() if call.has(name)]]
    argv += ["-i"] * (not call.has("casesensitive"))
    argv += [word for pattern in texts(call["pattern"]) or [""] for word in ("-e", pattern)]
    piped = call.piped or call["inputobject"]
    if "path" in call.bound or LISTING in text(piped):
        return call.session.program([*argv, "--", *call.picked()])
    return call.session.program(argv, piped)


@_cmdlet(
    "set-content add-content export-csv export-clixml",
    f"path value | {_PICKS} encoding inputobject delimiter | force nonewline append",
)
@_cmdlet(
    "out-file tee-object",
    "path encoding | filepath literalpath inputobject width variable"
    " | append force noclobber nonewline",
)
def _write(call: Invocation) -> Value | None:
    content = call["value"] + call["inputobject"] + (call.piped or [])
    for word in texts(call["path"] + call["filepath"]):
        if word and not _drive(word):
            appends = call.name == "add-content" or call.has("append") or call.has("noclobber")
            call.session.write(path_of(call.shell, word), content, appends=appends)
    if call["variable"]:
        call.session.set(text(call["variable"]), content)
    return content if call.name == "tee-object" else None


@_cmdlet("clear-content", f"path | {_PICKS} | force")
def _clear(call: Invocation) -> None:
    call.shell.touch("erase", *call.picked())


@_cmdlet("copy-item move-item", f"path destination | {_PICKS} | recurse force container passthru")
def _copy(call: Invocation) -> None:
    if "path" in call.bound and call.piped and "destination" not in call.bound:
        call.bound["destination"] = call.bound.pop("path")
    argv = ["cp"] if call.name == "copy-item" else ["mv", *["-n"] * (not call.has("force"))]
    if sources := call.picked():
        call.session.program([*argv, "--", *sources, call.path("destination") or "."])


@_cmdlet("rename-item", "path newname | literalpath | force passthru")
def _rename(call: Invocation) -> None:
    for path in call.paths():
        renamed = os.path.join(os.path.dirname(path), call.path("newname") or CHECKED)
        call.session.program(["mv", "-n", "--", path, renamed])


@_cmdlet("new-item mkdir", "path | name itemtype value target | force")
def _new(call: Invocation) -> Value:
    folders = call.paths() if "path" in call.bound else ["."]
    paths = [os.path.join(one, call.path("name")) if call["name"] else one for one in folders]
    kind = "d" if call.name == "mkdir" else text(call["itemtype"]).lower()[:1] or "f"
    for path in paths:
        if kind == "d":
            call.session.program(["mkdir", "--", path])
        elif call.has("force") and (call["value"] or os.path.lexists(call.shell.path(path))):
            call.session.write(path, call["value"])
        else:
            call.shell.write(path, text(call["value"]), "create")
    return [*map(call.shell.path, paths)]


@_cmdlet("new-temporaryfile", "||")
def _temporary(call: Invocation) -> Value:
    return [call.shell.make_temporary(None, "tmp")]


@_cmdlet("compress-archive", "path destinationpath | literalpath compressionlevel | force update")
def _compress(call: Invocation) -> None:
    call.session.program(["zip", call.path("destinationpath"), *call.paths()])


@_cmdlet("expand-archive", "path destinationpath | literalpath | force")
def _expand(call: Invocation) -> None:
    folder = call.path("destinationpath") or "."
    call.shell.touch("write" if call.has("force") else "create", os.path.join(folder, UNKNOWN))


@_cmdlet("set-acl", "path aclobject | literalpath |")
def _permissions(call: Invocation) -> None:
    call.shell.touch("chmod", *call.paths())


@_cmdlet("set-location push-location pop-location", "path | literalpath stackname | passthru")
def _go(call: Invocation) -> None:
    name = {"set": "cd", "pus": "pushd", "pop": "popd"}[call.name[:3]]
    call.session.program([name, *call.paths()[:1]])
    if text(call["erroraction"]).lower() == "stop":
        call.shell.cwd_if_cd_failed = None


@_cmdlet("get-location", "||")
def _here(call: Invocation) -> Value:
    return [call.shell.cwd]


@_cmdlet("join-path", "path childpath | additionalchildpath | resolve")
def _join(call: Invocation) -> Value:
    rest = texts(call["childpath"] + call["additionalchildpath"] + call[""])
    bases = texts(call["path"] or call.piped or [])
    return ["/".join([base.rstrip("\\/"), *rest]) for base in bases if base]


@_cmdlet("split-path", "path | literalpath | parent leaf leafbase extension resolve")
def _split(call: Invocation) -> Value:
    parts = {"leaf": "name", "leafbase": "basename", "extension": "extension"}
    part = next((name for switch, name in parts.items() if call.has(switch)), "parent")
    return [one for path in call.paths() for one in values.member(path, part)]


# Pipelines and code


@_cmdlet("foreach-object", "process | begin end parallel membername throttlelimit inputobject |")
def _each(call: Invocation) -> Value:
    items = call.piped or call["inputobject"]
    if blocks := call.blocks():
        return [one for block in blocks for one in call.session.each(items, block)]
    name = text(call["process"] + call["membername"]).lower()
    if name == "delete":
        call.shell.touch("delete", *call.paths())
    return [one for item in items for one in values.member(item, name)]


_COMPARISONS = "eq ne like notlike match notmatch in notin contains notcontains gt ge lt le"


@_cmdlet("where-object", f"property value | filterscript | not {_COMPARISONS}")
def _where(call: Invocation) -> Value:
    items = call.piped or []
    if blocks := call.blocks():
        call.session.each(items, blocks[0])
        return call.session.where(items, Node("block", "", blocks[0].children))
    test = Node("member", text(call["property"]), [Node("variable", "_")])
    if operator := next((one for one in _COMPARISONS.split() if one in call.bound), None):
        others = Node("array", "", [Node("string", one) for one in texts(call["value"])])
        test = Node("binary", f"-{operator}", [test, others])
    elif call["value"]:
        return items
    return call.session.where(items, test, wanted=not call.has("not"))


@_cmdlet("select-object", "property | expandproperty first last skip skiplast index | unique")
def _select(call: Invocation) -> Value:
    items, names = call.piped or [], texts(call["expandproperty"] or call["property"])
    if not names or (LISTING in text(items) and not call["expandproperty"]):
        return items
    return [one for item in items for name in names for one in values.member(item, name.lower())]


@_cmdlet(
    "write-host write-error write-warning write-information",
    "| foregroundcolor backgroundcolor | nonewline",
)
def _print(call: Invocation) -> None:
    call.session.show(derive(*call.bound.values(), call.piped or []))


@_cmdlet("set-clipboard", "value | path |")
def _clipboard(call: Invocation) -> None:
    call.session.show(call.session.program(["pbcopy"], call["value"] + (call.piped or [])))


@_cmdlet("invoke-expression", "command ||")
def _evaluate(call: Invocation) -> Value:
    code = values.without_held(text(call["command"] or call.piped or [], "\n"))
    return call.session.run_text(code)


@_cmdlet(
    "invoke-command start-job start-threadjob measure-command",
    "scriptblock | argumentlist computername session expression name |",
)
def _run_block(call: Invocation) -> Value:
    call.shell.trace.has_background |= call.name.startswith("start")
    arguments: Arguments = [("", [one]) for one in call["argumentlist"]]
    return [one for block in call.blocks() for one in call.session.call(block, arguments, None)]


@_cmdlet(
    "start-process",
    "filepath argumentlist | workingdirectory verb windowstyle redirectstandardoutput"
    " redirectstandarderror | wait nonewwindow passthru",
)
def _start(call: Invocation) -> Value:
    shell, outer = call.shell, call.shell.cwd
    shell.trace.has_background |= not call.has("wait")
    shell.cwd = shell.path(call.path("workingdirectory") or ".")
    words = re.findall(r'(?:"[^"]*"|\S)+', text(call["argumentlist"]))
    argv = [text(call["filepath"]) or UNKNOWN, *(one.replace('"', "") for one in words)]
    output = call.session.native(argv, None)
    shell.cwd = outer
    shell.touch("write", call.path("redirectstandardoutput"), call.path("redirectstandarderror"))
    return output


@_cmdlet("set-variable new-variable set-alias new-alias", "name value | scope option | force")
def _define(call: Invocation) -> None:
    if call.name.endswith("alias"):
        call.session.aliases[text(call["name"]).lower()] = text(call["value"])
    else:
        call.session.set(text(call["name"]), call["value"])


@_cmdlet("set-item", "path value | literalpath | force")
def _set_item(call: Invocation) -> None:
    if _drive(word := text(call["path"])) == "env":
        call.session.set(word.replace("\\", ""), call["value"])


@_cmdlet("new-object", "typename argumentlist | comobject property |")
def _construct(call: Invocation) -> Value:
    from .dotnet import static

    arguments: list[Value] = [[one] for one in call["argumentlist"]]
    return static(call.session, text(call["typename"]).lower(), "new", arguments)


# Servers


@_cmdlet(
    "invoke-webrequest invoke-restmethod start-bitstransfer",
    "uri | outfile infile method body headers form contenttype timeoutsec source destination"
    " useragent credential token | usebasicparsing skipcertificatecheck passthru",
)
def _request(call: Invocation) -> Value:
    shell, body = call.shell, text(call["body"] + (call.piped or []))
    # A file's content in the body is uploaded. A variable's value is only used.
    start = len(shell.trace.effects)
    shell.trace.show(body)
    shell.trace.effects[start:] = [e for e in shell.trace.effects[start:] if type(e) is not Reveal]
    for form in call["form"]:
        fields = texts([one for v in form.values() for one in v] if isinstance(form, dict) else [])
        shell.touch("upload", *filter(os.path.isabs, fields))
    argv = ["curl", "-X", text(call["method"]) or "GET", "--url", text(call["uri"])]
    argv += ["--data-raw", body if is_known(body) else "", "-T", call.path("infile")]
    if saved := call.path("outfile") or call.path("destination"):
        argv += ["-o", saved]
    call.session.program(argv)
    return [] if saved else [DOWNLOAD]


@_cmdlet("invoke-sqlcmd", "query | inputfile serverinstance database connectionstring |")
def _sql(call: Invocation) -> Value:
    source = ["-i", call.path("inputfile")] if call["inputfile"] else ["-Q", text(call["query"])]
    return call.session.native(["sqlcmd", *source], None)


@_cmdlet("get-secret get-azkeyvaultsecret", "name | vault vaultname | asplaintext")
def _secret(call: Invocation) -> Value:
    subject = f"{call.name} {text(call['name'])}"
    return [call.shell.trace.hold([Reveal(subject)]) if call.has("asplaintext") else CHECKED]
