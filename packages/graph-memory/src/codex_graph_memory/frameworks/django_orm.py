"""Django's models: relations in both directions, managers, and the fields that queries name."""

from __future__ import annotations

import re
from itertools import takewhile

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import EXTENSIBLE, Facts, Symbol
from ..languages.calls import Argument, Call
from ..languages.python.modules import ORM
from .rules import PYTHON, classes_in, last_name

# The space of the models, each by its name and as "app.Name".
MODELS = "models"

_MODEL_BASES = ("Model", "AbstractUser", "AbstractBaseUser")


def orm(name: str, *arguments: Expr) -> Expr:
    """An instance of a class in preludes/orm.pyi.txt."""
    return ex.instance(ex.member(ex.module(ORM), name), arguments)


def model_named(name: str) -> Expr:
    return ex.nearest(ex.member(ex.space(MODELS), name))


_USER_MODEL = ex.first(UNKNOWN, model_named("AUTH_USER_MODEL"))


def declare_model(facts: Facts, model: Symbol, base: str) -> None:
    app = re.sub(r"/?(abstract_)?models?(/.*|\.py)$", "", facts.path).rpartition("/")[2]
    for name in (model.name, f"{app}.{model.name}"):
        facts.publish(MODELS, name, model.expr)
    facts.add_member(model, EXTENSIBLE, ex.NOTHING)
    model.bases.append(orm(base))


def related_model(call: Call, given: Argument) -> Expr:
    if given.written.endswith("AUTH_USER_MODEL"):
        return _USER_MODEL
    name = given.literal
    if not name:
        return given.value
    if name == "self":
        return call.source.expr
    found = ex.first(ex.top(name), model_named(name), model_named(name.rpartition(".")[2]))
    call.link(found, "orm:relation", given)
    return found


@PYTHON.call("get_user_model")
def _user_model(call: Call) -> Expr:
    return _USER_MODEL


@PYTHON.file(when="AUTH_USER_MODEL")
def _user_setting(facts: Facts, root: Node) -> None:
    if found := re.search(rb"""^AUTH_USER_MODEL\s*=\s*["']([\w.]+)""", facts.source, re.MULTILINE):
        facts.publish(MODELS, "AUTH_USER_MODEL", model_named(found[1].decode()))


@PYTHON.call("ForeignKey OneToOneField ManyToManyField TreeForeignKey ParentalKey", when="django")
def _relation(call: Call) -> Expr | None:
    owner = call.source
    if owner.kind != "class" or "migrations/" in call.facts.path:
        return None
    target, own = related_model(call, call.argument(0, "to")), ex.instance(owner.expr)
    is_single = call.name == "OneToOneField"
    reverse = call.keyword("related_name").literal or owner.name.lower() + "_set" * (not is_single)
    if reverse.isidentifier():
        call.facts.extend(target, reverse, own if is_single else orm("Rows", own))
    related = ex.first(UNKNOWN, ex.instance(target))
    return orm("Rows", related) if call.name == "ManyToManyField" else related


@PYTHON.call("get_object_or_404 aget_object_or_404 get_list_or_404")
def _shortcut(call: Call) -> Expr:
    given = call.argument(0).value
    row = ex.first(call.result, ex.instance(given), ex.element(given))
    return orm("Rows", row) if "list" in call.name else row


@PYTHON.call("get_model")
def _get_model(call: Call) -> Expr | None:
    name = ".".join(each.literal for each in call.arguments[:2])
    if not re.fullmatch(r"\w+\.\w+", name) or "migrations/" in call.facts.path:
        return None
    found = ex.first(call.result, model_named(name))
    call.link(model_named(name), "orm:model")
    return found


@PYTHON.call(
    "filter exclude get create update get_or_create update_or_create order_by values values_list "
    "select_related prefetch_related only defer",
    when=".objects _set. queryset",
)
def _query(call: Call) -> None:
    if call.receiver is UNKNOWN:
        return
    row = ex.element(call.receiver)
    named = {each.literal.lstrip("-"): each for each in call.arguments if call.name != "get"}
    for lookup, given in (named | call.keywords).items():
        owner = row
        for name in lookup.split("__")[:3] if lookup and lookup != "pk" else ():
            owner = call.facts.member(owner, name)
            call.link(owner, "orm:field", given)


@PYTHON.file(when="django rest_framework")
def _models(facts: Facts, root: Node) -> None:
    is_in_models = re.search(r"models?(/|\.py$)", facts.path) is not None
    for symbol in classes_in(facts):
        members = facts.members.get(symbol.key, {})
        bases = [last_name(base) for base in symbol.bases]
        if any(name.endswith(("Manager", "QuerySet")) for name in bases):
            symbol.type_parameters[:] = [ex.variable("Model")]
            symbol.bases.append(orm("Rows", ex.variable("Model")))
        elif any(name.endswith(_MODEL_BASES) for name in bases) or (is_in_models and bases):
            declare_model(facts, symbol, "DjangoModel")
            for name, value in members.items():
                members[name] = _manager(value, ex.this(symbol.key)) or value
        elif bases and ("model" in members or "queryset" in members):
            model, rows = members.get("model", UNKNOWN), members.get("queryset", UNKNOWN)
            symbol.bases.append(orm("ModelView", ex.first(ex.instance(model), ex.element(rows))))
        elif symbol.name == "Meta" and symbol.parent and "model" in members:
            _link_listed_fields(facts, symbol, members["model"])


def _manager(value: Expr, model: Expr) -> Expr | None:
    """What `Manager()`, `QuerySet.as_manager()` and `Manager.from_queryset(QuerySet)()` give."""
    name = last_name(value[1]) if value[0] == "call" else ""
    if name == "as_manager":
        made = [value[1][1]]
    elif name == "from_queryset" and value[1][0] == "call":
        made = [value[1][1][1], *value[1][2][:1]]
    elif name.endswith("Manager"):
        made = [value[1]]
    else:
        return None
    return ex.intersection(
        [*(ex.instance(each, [model]) for each in reversed(made)), orm("Rows", model)]
    )


def _link_listed_fields(facts: Facts, meta: Symbol, model: Expr) -> None:
    """A form's or serializer's `fields`."""
    for listed in takewhile(
        lambda s: s.line <= meta.end_line, facts.symbols[facts.symbols.index(meta) :]
    ):
        if listed.parent is meta and listed.name in ("fields", "exclude", "read_only_fields"):
            lines = facts.source.split(b"\n", listed.end_line)[listed.line - 1 : listed.end_line]
            for line, written in enumerate(lines, listed.line):
                for name in re.findall(r"""["'](\w+)["']""", written.decode()):
                    facts.add_link(meta, line, ex.member(ex.instance(model), name), "orm:field")
