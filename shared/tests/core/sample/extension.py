import click

from ._hookline.core.extension import Extension, Sample


class SampleExtension(Extension):
    remembered = ("flavour",)
    conflicts = ("old-sample",)

    def install_options(self):
        return [click.Option(["--flavour"])]

    def customize_layout(self, request, layout):
        if request.options["flavour"] == "plain":
            layout.agents = {}

    def status(self, project):
        return {"backlog": 7}

    def samples(self, project, env):
        call = {"tool_input": {"command": "forbidden fruit"}}
        return [Sample("PreToolUse", "a forbidden call", call, expect="no fruit")]
