"""Which test files really reach which view. Runs a Django or Flask project's own tests.

Usage, in the project's folder and environment:
    python routes.py OUTPUT.json django [ARGUMENTS of `django-admin test`]
    python routes.py OUTPUT.json pytest [ARGUMENTS]

A view counts when the framework dispatches a request to it. It is known by its file and name.
"""

import inspect
import json
import os
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path.cwd()
reached = defaultdict(set)


def in_project(path):
    return path is not None and Path(path).resolve().is_relative_to(ROOT)


def note(view, method):
    owner = getattr(view, "view_class", None) or getattr(view, "cls", None)
    if owner is not None:
        name = getattr(view, "actions", {}).get(method, method)
        own = inspect.unwrap(getattr(owner, name, owner))
        view = own if in_project(inspect.getsourcefile(own)) else owner
    view = inspect.unwrap(view)
    frame, test = sys._getframe(), None
    while frame is not None:
        if frame.f_code.co_name.startswith("test") and in_project(frame.f_code.co_filename):
            test = frame.f_code.co_filename
        frame = frame.f_back
    if test and inspect.isroutine(view) | inspect.isclass(view):
        path = inspect.getsourcefile(view)
        if in_project(path):
            name = view.__qualname__.replace(".<locals>", "")
            reached[f"{os.path.relpath(path)}::{name}"].add(os.path.relpath(test))


def run_django(arguments):
    from django.core.handlers.base import BaseHandler
    from django.core.management import execute_from_command_line

    resolve = BaseHandler.resolve_request

    def resolve_and_note(self, request):
        match = resolve(self, request)
        note(match.func, request.method.lower())
        return match

    BaseHandler.resolve_request = resolve_and_note
    execute_from_command_line(["manage.py", "test", *arguments])


def run_pytest(arguments):
    import flask
    import pytest

    dispatch = flask.Flask.dispatch_request

    def note_and_dispatch(self):
        if flask.request.url_rule is not None:
            note(self.view_functions[flask.request.endpoint], flask.request.method.lower())
        return dispatch(self)

    flask.Flask.dispatch_request = note_and_dispatch
    pytest.main(arguments)


if __name__ == "__main__":
    output, runner, *rest = sys.argv[1:]
    sys.path[0] = str(ROOT)
    try:
        {"django": run_django, "pytest": run_pytest}[runner](rest)
    finally:
        answers = {view: sorted(tests) for view, tests in sorted(reached.items())}
        Path(output).write_text(json.dumps(answers, indent=0) + "\n", "utf-8")
