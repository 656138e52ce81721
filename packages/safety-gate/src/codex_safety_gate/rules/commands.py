"""Matches the `denied_commands` of a rules file."""

from __future__ import annotations

from .._hookline.core.shell import ShellError, calls
from .._hookline.core.shell.argv import program_name
from ..analysis.paths import matches
from .layers import Entry

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_OWN_VERBS = ("install", "add", "uninstall", "publish", "unpublish", "update", "exec", "dlx", "ci")
_PROGRAMS = {
    "docker-compose": "docker compose",
    "k": "kubectl",
    "gmake": "make",
    "gradlew": "gradle",
}
_PROGRAMS |= {"mvnw": "mvn", "flyctl": "fly", "sls": "serverless"}
_FAMILIES = {
    **dict.fromkeys(_PACKAGE_MANAGERS, _PACKAGE_MANAGERS),
    **{n: (short, name.split()[0]) for short, name in _PROGRAMS.items() for n in (short, name)},
}
_NPM_WORDS = """run-script=run rum=run urn=run i=install in=install add=install t=test tst=test
    x=exec rm=uninstall r=uninstall un=uninstall remove=uninstall up=update upgrade=update"""
_WORDS = {
    **dict.fromkeys(_PACKAGE_MANAGERS, _NPM_WORDS),
    "git": "stage=add",
    "helm": "delete=uninstall del=uninstall un=uninstall",
    "cargo": "b=build r=run t=test rm=remove",
    "pulumi": "update=up down=destroy dn=destroy",
    "kubectl": """ns=namespace namespaces=namespace po=pod pods=pod deploy=deployment svc=service
        deployments=deployment services=service sts=statefulset statefulsets=statefulset
        secrets=secret cm=configmap configmaps=configmap no=node nodes=node""",
}
# Options that mean the same, by program or by program and subcommand.
_OPTIONS = {
    "git": "--force|-f",
    "git commit": "--no-verify|-n --all|-a --message|-m",
    "git push": "--delete|-d --set-upstream|-u --dry-run|-n",
    "git add": "--all|-A --update|-u",
    "git branch": "--delete|-d --move|-m",
    "git tag": "--delete|-d --annotate|-a --list|-l",
    "git clean": "--dry-run|-n -d -x -X",
    "git rebase": "--interactive|-i",
    "git stash": "--include-untracked|-u --all|-a",
    "gh merge": "--delete-branch|-d --squash|-s --rebase|-r --merge|-m",
    "gh api": "--method|-X",
    "curl": "--request|-X --insecure|-k --data|-d",
    "rm|cp": "--recursive|-r|-R --force|-f",
    "chmod|chown": "--recursive|-R",
    "npm|pnpm|yarn|bun": "--global|-g --force|-f --save-dev|-D --yes|-y",
    "pip": "--upgrade|-U --editable|-e --requirement|-r",
    "docker prune": "--all|-a --force|-f",
    "docker rm": "--force|-f --volumes|-v",
    "docker down": "--volumes|-v",
    "kubectl|helm": "--namespace|-n --all-namespaces|-A",
    "kubectl": "--filename|-f",
}


def words_of(pattern: str) -> list[str]:
    """The words of a denied command, or none if it is not one simple command."""
    try:
        found = calls(pattern, "/")
    except ShellError:
        return []
    return found[0].argv if len(found) == 1 else []


def denying(entries: list[Entry], argv: list[str]) -> Entry | None:
    return next((entry for entry in entries if _matches(entry.value, argv)), None)


def _matches(pattern: str, argv: list[str]) -> bool:
    # Most entries are about another program, and need not be parsed.
    names = _FAMILIES.get(argv[0], (argv[0],))
    if not any(name in pattern.lower() for name in names) and "*" not in pattern:
        return False
    from ..analysis.specs.spec import CommandLine

    program, *words = words_of(pattern) or [""]
    typed, wanted = argv, [program_name(program), *words]
    for given, (name, *terms) in ((typed, wanted), (_usual(typed), _usual(wanted))):
        if matches(given[0], name):
            terms = [one for term in terms for one in _spellings(given, term)]
            if CommandLine(given[1:]).match_terms(terms) is not None:
                return True
    return False


def _usual(argv: list[str]) -> list[str]:
    """A command with its usual names, and each option apart from its value."""
    words = [*_PROGRAMS.get(argv[0], argv[0]).split()]
    for word in argv[1:]:
        words += (
            word.split("=", 1) if word.startswith("--") and not word.endswith("=false") else [word]
        )
    program = words[0]
    aliases = dict(pair.split("=") for pair in _WORDS.get(program, "").split())
    operands = [index for index, word in enumerate(words) if index and word[:1] not in "-!"]
    for index in operands[: 3 if program == "kubectl" else 1]:
        words[index] = aliases.get(words[index], words[index])
    verb, more = ("".join(words[index] for index in operands[n : n + 1]) for n in (0, 1))
    if program == "docker" and verb in ("container", "image") and more != "prune":
        words[operands[1] if more else operands[0]] = (
            "rmi" if (verb, more) == ("image", "rm") else more
        )
        del words[operands[0]]
    elif program == "git" and verb == "push":
        words += ["--force"] * any(word[:1] == "+" for word in words)
        words += ["--delete"] * any(word[:1] == ":" for word in words)
        words = [word.lstrip("+:") or word for word in words]
    elif program in _PACKAGE_MANAGERS and verb and verb not in _OWN_VERBS:
        # Whichever of them runs a script, it is the same script.
        words[0] = "npm"
        if verb != "run" and (program != "npm" or verb in ("test", "start", "stop", "restart")):
            words.insert(operands[0], "run")
    return words


def _spellings(argv: list[str], term: str) -> list[str]:
    """The terms for an option, or for each letter of `-rf`, with all that mean the same."""
    sign, option = ("!", term[1:]) if term[:1] == "!" else ("", term)
    if option[:1] != "-" or "|" in option:
        return [term]
    tables = [text for key, text in _OPTIONS.items() if _is_for(key, argv)]
    groups = [group.split("|") for text in tables for group in text.split()]
    known = {name for group in groups for name in group}
    letters = [f"-{letter}" for letter in option[1:]]
    is_cluster = not sign and len(letters) > 1 and known.issuperset(letters)
    terms = []
    for one in letters if is_cluster else [option]:
        names = next((group for group in groups if one in group), [one])
        longs = [name.lstrip("-") for name in names if len(name) > 2]
        # Go programs take one dash or two, and git any start of a long option.
        names = [*names, *(dashes + name for name in longs for dashes in ("-", "--"))]
        if argv[0] == "git" and not sign:
            names += [
                w
                for w in argv
                if len(w) > 5 and any(f"--{n}".startswith(w) for n in longs) and w != "--force"
            ]
        terms.append(sign + "|".join(names))
    return terms


def _is_for(key: str, argv: list[str]) -> bool:
    program, _, verb = key.partition(" ")
    return argv[0] in program.split("|") and (not verb or verb in argv)
