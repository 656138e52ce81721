name: Release

on:
  push:
    tags: ["*-v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      TAG: ${{ github.ref_name }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Fetch the tag's message, which the checkout leaves behind
        run: git fetch --force origin "refs/tags/$TAG:refs/tags/$TAG"
      - run: scripts/release --build "$TAG"
      - name: Compare the wheel with the one that was tagged
        working-directory: dist/${{ github.ref_name }}
        run: git tag --list --format='%(contents:body)' "$TAG" | grep -E '^[0-9a-f]{64}  .*\.whl$' | sha256sum --check
      - run: gh release create "$TAG" "dist/$TAG"/* --verify-tag --title "$TAG" --notes-from-tag
