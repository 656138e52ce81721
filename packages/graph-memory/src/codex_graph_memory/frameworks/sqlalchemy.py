"""SQLAlchemy and SQLModel: relationships, what queries return, events, and Alembic's files."""

from __future__ import annotations

import re

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import Facts
from ..languages.calls import Call
from ..wiring import Registration
from .django_orm import declare_model, model_named, orm, related_model
from .rules import PYTHON, classes_in, enter

PYTHON.loads(
    "alembic:migration",
    r"versions/[^/]+\.py|(alembic|migrations)/env\.py",
    r"(up|down)grade\w*|\w*revision|branch_labels|depends_on",
)
PYTHON.marks("sqlalchemy:callback", "validates reconstructor declared_attr")

_SESSION = re.compile(r"(?:session|db|conn\w*|sess)(?:\(\))?$", re.IGNORECASE)
_QUOTED_MODEL = re.compile(r"""\b([Ll]ist|[Ss]et|\w+Mapped)?\[["']([A-Z]\w*)""")


@PYTHON.call("relationship relation")
def _relationship(call: Call) -> Expr | None:
    given = call.argument(0, "argument")
    if call.source.kind != "class" or not given:
        return None
    target = related_model(call, given)
    backref = re.search(r"""["'](\w+)["']""", call.keyword("backref").written)
    if backref:
        call.facts.extend(target, backref[1], _one_or_many(call.source.expr))
    return _one_or_many(target)


def _one_or_many(model: Expr) -> Expr:
    """Which of the two it is, only the tables' keys tell."""
    row = ex.first(UNKNOWN, ex.instance(model))
    return ex.intersection([row, orm("Rows", row)])


@PYTHON.file(when="Column( mapped_column( relationship( Relationship( __tablename__")
def _models(facts: Facts, root: Node) -> None:
    for model in classes_in(facts):
        declare_model(facts, model, "FlaskModel")
        members = facts.members.get(model.key, {})
        if "query_class" in members:
            rows = orm("Rows", ex.this(model.key))
            members["query"] = ex.intersection([ex.instance(members["query_class"]), rows])
    for field in facts.symbols:
        # The registry resolves `Mapped["User"]`, so the file need not import it.
        quoted = _QUOTED_MODEL.search(field.head) if field.kind == "field" else None
        if quoted and field.parent and quoted[2] not in facts.members[""]:
            row = ex.first(UNKNOWN, ex.instance(model_named(quoted[2])))
            facts.members[field.parent.key][field.name] = orm("Rows", row) if quoted[1] else row
            facts.add_link(field.parent, field.line, model_named(quoted[2]), "orm:relation")


@PYTHON.call("select", when="sqlalchemy sqlmodel db.select")
def _select(call: Call) -> Expr | None:
    return orm("Rows", _row(call)) if len(call.arguments) == 1 else None


@PYTHON.call("query get get_one get_or_404 scalars scalar exec execute", when="session db.")
def _session(call: Call) -> Expr | None:
    if (
        not call.arguments
        or call.arguments[0].is_literal
        or not _SESSION.search(call.written_receiver)
    ):
        return None
    selected = ex.element(call.arguments[0].value)
    if call.name == "query":
        made = orm("Rows", _row(call) if len(call.arguments) == 1 else UNKNOWN)
    elif call.name.startswith("get"):
        made = _row(call)
    elif call.name == "scalar":
        made = selected
    else:
        made = orm("Result" if call.name == "execute" else "Rows", selected)
    return ex.first(call.result, made)


def _row(call: Call) -> Expr:
    return ex.first(UNKNOWN, ex.instance(call.arguments[0].value))


@PYTHON.decorator("listens_for")
def _listens_for(call: Call) -> None:
    enter(call, "sqlalchemy:event")
    call.facts.wiring.append(
        Registration(call.argument(0).value, call.source.expr, "sqlalchemy:event")
    )
