"""Background tasks and signals: Celery, RQ, Dramatiq, Huey, Django's tasks and signals, blinker."""

from __future__ import annotations

from .. import expressions as ex
from ..expressions import UNKNOWN
from ..facts import STATIC
from ..languages.calls import Call
from ..wiring import Registration
from .rules import PYTHON, enter

# The space of the tasks that have names of their own.
TASKS = "tasks"
_TASK = ":task"

PYTHON.loads("celery:app", r"celery(_app|config)?\.py", "app|celery")


@PYTHON.decorator("task shared_task periodic_task db_task db_periodic_task job actor")
def _task(call: Call) -> None:
    enter(call, "task:worker")
    call.facts.add_member(call.source, STATIC + _TASK, call.source.expr)
    if name := call.keyword("name", "actor_name").literal:
        call.facts.publish(TASKS, name, call.source.expr)


@PYTHON.call("delay delay_on_commit apply_async apply s si enqueue schedule send send_with_options")
def _enqueue(call: Call) -> None:
    if call.receiver is not UNKNOWN:
        call.link(ex.member(call.receiver, _TASK), "task:enqueue")


@PYTHON.call("send_task signature", when="elery")
def _by_name(call: Call) -> None:
    if name := call.argument(0, "name").literal:
        call.link(ex.member(ex.space(TASKS), name), "task:name")


@PYTHON.decorator("receiver")
def _receiver(call: Call) -> None:
    enter(call, "signal:receiver")
    for holder in (*call.argument(0, "signal").items, *call.keyword("sender").items):
        call.facts.wiring.append(Registration(holder.value, call.source.expr, "signal:receiver"))


@PYTHON.call("connect", when="ignal")
def _connect(call: Call) -> None:
    """A model's signals are sent wherever the model is saved, so its class stands for them."""
    receiver = call.argument(0, "receiver")
    if receiver and not receiver.is_literal and not call.facts.is_test:
        for holder in (call.receiver, call.argument(1, "sender").value):
            call.facts.wiring.append(Registration(holder, receiver.value, "signal:receiver"))
