name: Release

# A tag such as v0.2.0 drafts a release with these files. A manual run only builds them.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  platform:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: win32-x64, runner: windows-2025 }
          - { target: win32-arm64, runner: windows-11-arm }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          # The runtime's own wheels need this glibc.
          manylinux: "2_28"
          rust-toolchain: stable
      - name: Install and try the wheel
        run: |
          python -m pip install dist/*.whl
          tests/smoke slotsmith
      - name: Build and try the .vsix, with the wheel's binary
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python -m zipfile --extract dist/*.whl "$RUNNER_TEMP/wheel"
          python editors/vscode/package.py --target "$TARGET" --binary "$RUNNER_TEMP"/wheel/*.data/scripts/slotsmith*
          python -m zipfile --extract dist/*.vsix "$RUNNER_TEMP/vsix"
          chmod +x "$RUNNER_TEMP"/vsix/extension/bin/slotsmith*
          tests/smoke "$RUNNER_TEMP/vsix/extension/bin/slotsmith"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
          rust-toolchain: stable
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [platform, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
