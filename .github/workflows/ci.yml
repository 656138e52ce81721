name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: scripts/lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Check out the links to the libraries as links
        run: git config --global core.symlinks true
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Let Codex's sandbox make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: python scripts/test -q ${{ runner.os == 'Linux' && '--require-all' || '' }}

  matrix:
    strategy:
      fail-fast: false
      matrix:
        tox: ["-- --require-all", "-e wheels -- --require-all", "-m container"]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      CONTAINER_ENGINE: docker
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade test builds the last release from history.
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.15
            3.11
      - run: scripts/matrix ${{ matrix.tox }}
      - if: matrix.tox == '-- --require-all'
        run: scripts/coverage

  nix:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: cachix/install-nix-action@v31
      - run: nix develop --command scripts/test -q --codex stub
