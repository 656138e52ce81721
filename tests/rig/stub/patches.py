"""Applies an `apply_patch` text. It is written apart from the product's parser, to test it."""

import re


class PatchError(Exception):
    pass


def apply(text, cwd):
    """Apply every change or none. Returns the rollout's `changes` and the tool's summary."""
    body = text.strip().removeprefix("*** Begin Patch\n").removesuffix("*** End Patch")
    pieces = re.split(r"^\*\*\* (Add|Update|Delete) File: (.*)\n", body, flags=re.M)
    if pieces[0] or len(pieces) == 1:
        raise PatchError("invalid patch")
    changes, contents, summary = {}, {}, []
    for action, name, section in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        path = cwd / name
        lines = section.splitlines()
        if action == "Add":
            contents[path] = "".join(f"{line[1:]}\n" for line in lines)
            changes[str(path)] = {"type": "add", "content": contents[path]}
            summary.append(f"A {name}\n")
            continue
        old = _read(path)
        contents[path] = None
        if action == "Delete":
            changes[str(path)] = {"type": "delete", "content": old}
            summary.append(f"D {name}\n")
            continue
        if lines and lines[0].startswith("*** Move to: "):
            name = lines.pop(0).removeprefix("*** Move to: ")
        contents[cwd / name] = _updated(old, lines, path)
        moved = None if cwd / name == path else str(cwd / name)
        diff = _diff(old, contents[cwd / name])
        changes[str(path)] = {"type": "update", "unified_diff": diff, "move_path": moved}
        summary.append(f"M {name}\n")
    _write(contents)
    summary.sort(key=lambda line: "AMD".index(line[0]))
    return changes, "".join(["Success. Updated the following files:\n", *summary])


def _read(path):
    try:
        return path.read_text("utf-8")
    except OSError as error:
        raise PatchError(f"Failed to read file to update {path}: {error.strerror}") from error


def _write(contents):
    for path, text in contents.items():
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())


def _updated(old, patch_lines, path):
    lines, position = old.splitlines(), 0
    for anchor, hunk in _hunks(patch_lines):
        if anchor:
            position = _find(lines, [anchor], position, path) + 1
        before = [line[1:] for line in hunk if not line.startswith("+")]
        after = [line[1:] for line in hunk if not line.startswith("-")]
        if hunk:
            start = _find(lines, before, position, path) if before else len(lines)
            lines[start : start + len(before)] = after
            position = start + len(after)
    return "".join(f"{line}\n" for line in lines)


def _hunks(patch_lines):
    hunks = [("", [])]
    for line in patch_lines:
        if line.startswith("@@"):
            hunks.append((line[2:].strip(), []))
        elif line != "*** End of File":
            hunks[-1][1].append(line)
    return hunks


def _find(lines, wanted, position, path):
    lines, wanted = [line.strip() for line in lines], [line.strip() for line in wanted]
    for start in range(position, len(lines)):
        if lines[start : start + len(wanted)] == wanted:
            return start
    raise PatchError(f"Failed to find expected lines in {path}:\n" + "\n".join(wanted))


def _diff(old, new):
    from difflib import unified_diff

    return "".join(list(unified_diff(old.splitlines(True), new.splitlines(True), n=1))[2:])
