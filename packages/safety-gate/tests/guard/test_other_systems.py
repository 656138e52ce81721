"""Windows' spellings of a path, and the folders of Windows and macOS. tests/wine has the rest."""

import pytest

from codex_safety_gate.analysis.windows_paths import absolute


@pytest.mark.parametrize(
    ("word", "path"),
    [
        ("src/a.py", r"C:\proj\src\a.py"),
        (r"..\other\.\a", r"C:\other\a"),
        (r"\Users", r"C:\Users"),
        ("c:src", r"C:\proj\src"),
        ("d:/data/", r"D:\data"),
        ("D:", "D:\\"),
        ("/c/proj", r"C:\proj"),
        ("/mnt/d", "D:\\"),
        (r"\\?\c:\proj", r"C:\proj"),
        (r"\\?\UNC\server\share\a", r"\\server\share\a"),
        ("//server/share/a/../../b", r"\\server\share\b"),
        (r"\\localhost\c$\proj", r"C:\proj"),
        (r"src. \.env::$DATA", r"C:\proj\src\.env"),
        ("/dev/null", "/dev/null"),
        ("NUL", "/dev/null"),
        ("/dev/shop", r"C:\dev\shop"),
        (r"\\.\PhysicalDrive0", "/dev/PhysicalDrive0"),
    ],
)
def test_a_windows_path_has_one_spelling(word, path):
    assert absolute(r"C:\proj", word) == path


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("cat ~/AppData/Roaming/gcloud/credentials.db", "secret-read"),
        ("cat ~/'Library/Application Support/sops/age/keys.txt'", "secret-read"),
        ("cat /mnt/c/Users/ann/.aws/credentials", "secret-read"),
        ("cat /mnt/c/Users/ann/.ssh/known_hosts", None),
        ("rm -rf ~/AppData/Local/npm-cache ~/Library/Caches/pip", None),
        ("rm -rf ~/AppData/Local", "delete-outside"),
        ("rm -rf ~/'Library/Application Support'", "delete-outside"),
    ],
)
def test_secrets_and_caches(gate, command, rule):
    assert gate.rule(command) == rule
