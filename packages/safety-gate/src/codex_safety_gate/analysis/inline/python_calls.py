"""The Python functions that have an effect. A tuple gives the action on each argument."""

from ...wordlists import word_set

FILE_FUNCTIONS = {
    "shutil.rmtree": ("delete",),
    "dotenv.dotenv_values": ("read",),
    "os.remove": ("unlink",),
    "os.unlink": ("unlink",),
    "os.truncate": ("erase",),
    "os.chmod": ("chmod",),
    "os.rename": ("move", "write"),
    "os.replace": ("move", "write"),
    "shutil.move": ("move", "write"),
    "shutil.copy": ("copy", "write"),
    "shutil.copy2": ("copy", "write"),
    "shutil.copyfile": ("copy", "write"),
    "shutil.copytree": ("copy", "write"),
}

# Methods of `pathlib.Path`. The first action is on the path itself.
PATH_METHODS = {
    "read_text": ("read",),
    "read_bytes": ("read",),
    "write_text": ("write",),
    "write_bytes": ("write",),
    "unlink": ("unlink",),
    "chmod": ("chmod",),
    "rename": ("move", "write"),
    "replace": ("move", "write"),
}

COMMANDS = word_set("""
    os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen
    subprocess.check_output subprocess.getoutput subprocess.getstatusoutput
""")

DOWNLOADS = frozenset({"urllib.request.urlopen", "requests.get", "httpx.get"})

DATABASE_METHODS = {
    "drop_all": "database-drop",
    "drop_database": "database-drop",
    "drop_collection": "database-drop",
    "flushall": "database-delete-rows",
    "flushdb": "database-delete-rows",
}
