from contextlib import closing
from textwrap import dedent

import pytest

from codex_graph_memory.index import Index

_EDGES = """
    SELECT source.qualified_name, target.qualified_name, files.path, edges.line, edges.resolution
    FROM edges
    JOIN symbols AS source ON source.id = source_id
    JOIN symbols AS target ON target.id = target_id
    JOIN files ON files.id = target.file_id
    WHERE edges.kind = ? AND known = ?
"""


class Project:
    """A scratch folder of code, and its index."""

    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root
        self.index = Index(root)

    def write(self, files):
        """Write files without indexing them. Text is dedented, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    def build(self, files=None):
        self.write(files or {})
        report = self.index.update()
        assert report.faults == []
        return report

    def rows(self, query, *parameters):
        with closing(self.index.open()) as db:
            return db.execute(query, parameters).fetchall()

    def edges(self, kind="calls", known=True):
        """Pairs of qualified names. A file's top-level code goes by the file's path."""
        return {row[:2] for row in self.rows(_EDGES, kind, known)}

    def callees(self, caller):
        """What one symbol is known to call, each as `path:qualified name`."""
        rows = self.rows(_EDGES, "calls", True)
        return {f"{path}:{target}" for source, target, path, _, _ in rows if source == caller}

    def links(self, how, known=True):
        """Pairs of qualified names, for the edges that a framework or a protocol made."""
        rows = self.rows(_EDGES, "references", known)
        return {row[:2] for row in rows if row[4] == how}

    def routes(self):
        """Each as "METHOD path handler"."""
        query = "SELECT method, path, qualified_name FROM routes JOIN symbols ON id = handler_id"
        return {" ".join(row).strip() for row in self.rows(query)}

    def entry_points(self):
        query = "SELECT qualified_name, reason FROM entry_points JOIN symbols ON id = symbol_id"
        return set(self.rows(query))

    def symbols(self):
        """Each qualified name with its kind."""
        return dict(self.rows("SELECT qualified_name, kind FROM symbols WHERE kind != 'file'"))

    def imports(self):
        """Pairs of paths: the importer, and the imported file."""
        query = """
            SELECT a.path, b.path FROM imports
            JOIN files AS a ON a.id = file_id JOIN files AS b ON b.id = target_file_id
        """
        return set(self.rows(query))

    def unresolved(self):
        return set(self.rows("SELECT name, reason FROM unresolved"))


@pytest.fixture
def project(tmp_path, home):
    return Project(tmp_path / "project")
