import sys

from ._hookline.core.main import run
from .declaration import INTEGRATION, QUERIES


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in (*QUERIES, "map"):
        _leave_to_ix()
    run(INTEGRATION)


def _leave_to_ix() -> None:
    """Ix has options that ours lack, so its queries go to it before they are parsed."""
    from . import backends
    from ._hookline.core.errors import HooklineError
    from ._hookline.core.project import find_project

    try:
        project = find_project()
        is_ix = backends.chosen(project) == "ix"
    except (HooklineError, OSError) as error:
        sys.exit(f"Error: {error}")
    if is_ix:
        from .backends.ix.commands import pass_through

        pass_through(project, sys.argv[1:])


if __name__ == "__main__":
    main()
