from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures")


def _files_of(language):
    root = FIXTURES / language
    paths = sorted(path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(
    params=["go", "rust", "java", "c", "cpp", "csharp", "ruby", "php", "kotlin", "swift"]
)
def files(request):
    """Each language's sample project in turn: the bytes of each file, by its path."""
    return _files_of(request.param)


@pytest.fixture
def sample(project):
    """Index one language's sample project, and give the project."""

    def build(language):
        project.build(_files_of(language))
        return project

    return build
