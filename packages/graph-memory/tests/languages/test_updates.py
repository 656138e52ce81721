import random
import re

_NAMED = """
    WITH named AS (
        SELECT symbols.id, path || ' ' || qualified_name || ' ' || line AS name
        FROM symbols JOIN files ON files.id = file_id
    )
"""
_TABLES = [
    "SELECT name FROM named",
    """SELECT a.name, kind, b.name, line, resolution, known FROM edges
       LEFT JOIN named AS a ON a.id = source_id LEFT JOIN named AS b ON b.id = target_id""",
    """SELECT a.path, line, module, name, b.path FROM imports
       JOIN files AS a ON a.id = file_id LEFT JOIN files AS b ON b.id = target_file_id""",
    """SELECT a.name, unresolved.name, line, reason, b.name FROM unresolved
       JOIN named AS a ON a.id = source_id LEFT JOIN named AS b ON b.id = owner_id""",
]


def graph(project):
    return [sorted(project.rows(_NAMED + query), key=repr) for query in _TABLES]


def changed(content, chance):
    """The file without one of its lines, or with a word replaced by another of its words."""
    if chance.random() < 0.5:
        lines = content.splitlines(keepends=True)
        del lines[chance.randrange(len(lines))]
        return b"".join(lines) or b"\n"
    old, new = chance.choices(re.findall(rb"\w+", content), k=2)
    return re.sub(rb"\b%b\b" % old, new, content)


def history(files, chance, steps):
    """Edits, deletes and moves. Each is undone in the step after it, beside the next."""
    undo = {}
    for _ in range(steps):
        path = chance.choice(sorted(files.keys() - undo.keys()))
        moved = f"moved/{path}"
        change = chance.choice(
            [{path: changed(files[path], chance)}] * 3
            + [{path: None}, {path: None, moved: files[path]}]
        )
        yield undo | change
        undo = {each: files.get(each) for each in change}


def test_an_updated_index_equals_a_rebuilt_one(project, files):
    project.build(files)
    for step in history(files, random.Random(1), steps=12):
        project.build(step)
        updated = graph(project)
        project.index.update(rebuild=True)
        assert updated == graph(project), step


_COMPONENTS = {
    "package.json": b'{"dependencies": {"nuxt": "3"}}',
    "vite.config.js": b"export default {\nalias: { ui: './components' }\n}",
    "composables/cart.ts": b"export function useCart() {\nreturn { add() {} }\n}",
    "components/Row.vue": b"<template>\n<Icon @a='useCart().add()' />\n</template>",
    "components/Icon.vue": b"<script>\nexport default { methods: { draw() {} } }\n</script>",
    "App.svelte": b"<script>\nimport Row from 'ui/Row.vue'\n</script>\n<Row />",
    "bin/run": b"#!/usr/bin/env node\nrequire('../composables/cart').useCart()",
}


def test_so_does_one_of_components_aliases_and_scripts(project):
    test_an_updated_index_equals_a_rebuilt_one(project, _COMPONENTS)
