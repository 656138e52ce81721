"""Database clients: where each takes its statements from."""

from __future__ import annotations

from ..._hookline.core.shell.argv import Options
from ..languages.queries import judge_mongo, judge_redis, judge_sql
from ..markers import EVERYTHING
from ..state import Call

# For each client: the options that hold statements, and those that name a file of them.
_SQL_CLIENTS = {
    "psql pgcli usql": ("-c --command", "-f --file"),
    "mysql mariadb mycli": ("-e --execute --init-command", ""),
    "sqlcmd": ("-Q -q", "-i"),
    "clickhouse clickhouse-client snowsql": ("-q --query", "-f --queries-file --filename"),
    "cqlsh cockroach trino": ("-e --execute", "-f --file"),
    "sqlplus": ("", ""),
}
_SOURCES = {name: sources for names, sources in _SQL_CLIENTS.items() for name in names.split()}
_REDIS_VALUED = "-h -p -a -n -u -s -r -i --user --pass --pattern --cacert --cert --key"


def _sql_client(call: Call) -> None:
    inline, files = _SOURCES[call.name]
    # A password may be joined to `-p`, and its letters are no options.
    args = [arg for arg in call.args if not arg.startswith("-p")]
    options = Options(args, f"{inline} {files} -U -u -h -d -D")
    texts = options.values(inline) + [call.code_in([name]) for name in options.values(files)]
    texts += [call.shell.code_in(word[1:]) for word in options.operands if word[:1] == "@"]
    _judge_all(call, texts or [call.stdin or ""])


def _judge_all(call: Call, texts: list[str], database_file: str = "") -> None:
    """Typed statements share one transaction. Files are judged apart, to name their lines."""
    files = [text for text in texts if text in call.shell.trace.file_names]
    for sql in [*files, ";\n".join(text for text in texts if text not in files)]:
        judge_sql(call.shell, sql, database_file)


def _embedded(call: Call) -> None:
    """SQLite and DuckDB, whose first operand is the database's file."""
    args = [arg[1:] if arg.startswith("--") else arg for arg in call.args]
    valued = "-cmd -c -s -e -init -separator -newline -nullvalue"
    plain = [arg for arg in args if arg[:1] != "-" or arg in valued.split() or " " in arg]
    options = Options(plain, valued)
    database, *texts = options.operands or [":memory:"]
    if database in ("", ":memory:") or "mode=memory" in database or "-readonly" in args:
        return
    texts += options.values("-cmd -c -s -e")
    path = call.shell.path(database.removeprefix("file:").partition("?")[0])
    starts = [call.shell.code_in(name) for name in options.values("-init")]
    _judge_all(call, starts + (texts or [call.stdin or ""]), path)
    call.shell.touch("use", path)


def _mongo(call: Call) -> None:
    options = Options(call.args, "--eval -f --file")
    scripts = options.values("-f --file") + [w for w in options.operands if w.endswith(".js")]
    texts = options.values("--eval") + [call.shell.code_in(name) for name in scripts]
    judge_mongo(call.shell, "\n".join(texts or [call.stdin or ""]))


def _redis(call: Call) -> str | None:
    options = Options(call.args, _REDIS_VALUED, stop=True)
    commands = [options.operands] if options.operands else []
    for words in commands or [line.split() for line in (call.stdin or "").splitlines()]:
        judge_redis(call.shell, words)
    words = [word.lower() for word in options.operands]
    lists_all = options.has("--scan") and options.value("--pattern") in (None, "*")
    return EVERYTHING + "\n" if lists_all or words == ["keys", "*"] else None


def _cypher(call: Call) -> None:
    text = " ".join([*call.args, call.stdin or ""]).upper()
    if "DROP DATABASE" in text:
        call.record("database-drop")
    elif "DETACH DELETE" in text and "WHERE" not in text and "{" not in text:
        call.record("database-delete-rows")


def _dump(call: Call) -> str | None:
    """A dump that is piped into a client drops what it is about to restore."""
    drops = call.name == "mysqldump" or Options(call.args).has("-c --clean")
    return "DROP TABLE each_dumped_table;\n" if drops else None


HANDLERS = {
    **dict.fromkeys(_SOURCES, _sql_client),
    **dict.fromkeys(["sqlite3", "sqlite", "litecli", "duckdb"], _embedded),
    **dict.fromkeys(["mongo", "mongosh"], _mongo),
    **dict.fromkeys(["redis-cli", "valkey-cli", "keydb-cli"], _redis),
    **dict.fromkeys(["pg_dump", "pg_dumpall", "mysqldump"], _dump),
    "cypher-shell": _cypher,
}
