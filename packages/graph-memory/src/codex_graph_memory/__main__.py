from ._hookline.core.main import run
from .declaration import INTEGRATION


def main() -> None:
    run(INTEGRATION)


if __name__ == "__main__":
    main()
