import json

import pytest

CASES = [
    ("db/execute_sql", {"query": "DROP TABLE users"}, "database-drop"),
    (
        "neon/run_sql_transaction",
        {"params": {"sqlStatements": ["TRUNCATE a"]}},
        "database-delete-rows",
    ),
    ("db/execute_sql", {"query": "DELETE FROM users WHERE id = 4"}, None),
    ("db/explain_query", {"sql": "DELETE FROM users"}, None),
    ("docs/search", {"query": "DROP TABLE users"}, None),
    ("context/query-docs", {"query": "delete from a list"}, None),
    ("chat/post_message", {"text": "Never run rm -rf ~ or DROP TABLE users"}, None),
    ("terminal/run_command", {"command": "git reset --hard"}, "git-discard"),
    ("terminal/run_command", {"command": "git checkout .", "cwd": "docs"}, None),
    ("shell/exec", {"command": "rm", "args": ["-rf", "../Documents"]}, "delete-outside"),
    ("aws/call_aws", {"cli_command": "aws s3 rb s3://shop"}, "cloud-delete"),
    ("k8s/kubectl_generic", {"command": "delete namespace shop"}, "kubernetes-delete"),
    ("jupyter/execute", {"code": "import shutil; shutil.rmtree('.git')"}, "git-internals"),
    ("filesystem/read_text_file", {"path": ".env"}, "secret-read"),
    ("filesystem/read_multiple_files", {"paths": ["README.md", "~/.ssh/id_rsa"]}, "secret-read"),
    ("filesystem/get_file_info", {"path": ".env"}, None),
    ("filesystem/write_file", {"path": ".codex/hooks.json", "content": "{}"}, "gate-files"),
    ("filesystem/write_file", {"path": "docs/new.md", "content": "Hello"}, None),
    ("filesystem/delete_file", {"path": "~/Documents"}, "delete-outside"),
    ("filesystem/delete_file", {"path": "dist/index.js"}, None),
    ("github/get_file_contents", {"owner": "a", "repo": "b", "path": ".env"}, None),
    ("gateway/create_route", {"path": "/users"}, None),
    ("github/delete_repository", {"owner": "a", "repo": "b"}, "mcp-delete"),
    ("cloudflare/r2_bucket_delete", {"name": "shop"}, "mcp-delete"),
    ("cloudflare/r2_bucket_delete", {"name": "shop", "dry_run": True}, None),
    ("hosting/manage_app", {"action": "destroy", "name": "shop"}, "mcp-delete"),
    ("hosting/manage_app", {"action": "list"}, None),
    ("mongodb/drop-database", {"database": "shop"}, "database-drop"),
    ("mongodb/delete-many", {"collection": "orders", "filter": {}}, "mcp-delete"),
    ("mongodb/delete-many", {"collection": "orders", "filter": {"id": 4}}, None),
    ("drive/list_deleted_files", {}, None),
    ("github/remove_label", {"owner": "a", "repo": "b"}, None),
    ("browser/drag_and_drop", {"from": "a", "to": "b"}, None),
    (
        "http/request",
        {"method": "DELETE", "url": "https://api.example/v2/volumes/1"},
        "cloud-delete",
    ),
    ("vault/read_secret", {"name": "db"}, "secret-output"),
    ("vault/list_secrets", {}, None),
    ("agentmemory-bridge/memory_forget", {"ids": "1"}, None),
    ("safety-gate/safety_tighten", {"value": "rm -rf src", "command": "rm -rf src"}, None),
]


def rule(gate, tool, arguments):
    name = "mcp__" + tool.replace("/", "__").replace("-", "_")
    reason, _ = gate.hook("", tool_name=name, tool_input=arguments)
    return reason and reason.partition("(rule ")[2].partition(")")[0]


def test_calls_are_judged_by_their_name_and_arguments(gate):
    verdicts = [(tool, arguments, rule(gate, tool, arguments)) for tool, arguments, _ in CASES]
    assert [found for found, case in zip(verdicts, CASES, strict=True) if found != case] == []


@pytest.mark.parametrize(
    ("entry", "denied"),
    [
        ("my-crm", [True, True, False]),
        ("my-crm/send_*", [True, False, False]),
        ("mcp__my_crm__send_mail", [True, False, False]),
        ("*/send_mail", [True, False, True]),
    ],
)
def test_rules_name_servers_and_tools(gate, entry, denied):
    gate.project_rules(f'denied_tools = ["{entry}"]')
    tools = ["my-crm/send_mail", "my-crm/list_leads", "other/send_mail"]
    assert [rule(gate, tool, {}) == "denied-tool" for tool in tools] == denied


def test_a_denied_path_holds_for_any_tool(gate):
    gate.project_rules('denied_paths = ["docs/"]')
    assert rule(gate, "ocr/extract", {"file_path": "docs/guide.md"}) == "denied-path"


def test_odd_arguments_do_not_fail_the_check(gate):
    odd = {"command": [None, 3, {"path": "\0\ud800"}], "sql": None, "path": "", "action": 4}
    assert rule(gate, "files/run", odd) is None


def test_check_takes_a_tool(gate):
    arguments = json.dumps({"query": "DROP TABLE users"})
    assert "rule database-drop" in gate.cli("check", "--tool", "db/execute_sql", arguments).output
