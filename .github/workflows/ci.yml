name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

# A release needs this workflow, so it holds only what a contributor can run: .ci/run.
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: python:3.11-bookworm
      # For Codex's sandbox, podman and the case-insensitive volume.
      options: --privileged --init --volume /var/lib/containers
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The upgrade test builds the last release from history.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --system --add safe.directory '*'
      - run: bash .ci/run
