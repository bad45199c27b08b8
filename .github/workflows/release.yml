# A version tag makes a draft release. A manual run builds the same files and releases nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The glibc builds are only for wheels: archives and npm take the static ones.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2014" }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2014" }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, manylinux: "off" }
          - { os: macos-15, target: aarch64-apple-darwin, manylinux: "off" }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, manylinux: "off" }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: packaging/python
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --release --out ../../wheels
      - name: Take the binary from the wheel, and try it
        shell: bash
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir -p "binaries/$TARGET"
          install -m 755 unpacked/*.data/scripts/tmplint* "binaries/$TARGET/"
          tmplint=$PWD/binaries/$TARGET/tmplint
          mkdir "$RUNNER_TEMP/project"
          cp fixtures/controls/* "$RUNNER_TEMP/project"
          cd "$RUNNER_TEMP/project"
          "$tmplint" init
          "$tmplint" check
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.target }}
          path: wheels
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        if: ${{ !endsWith(matrix.target, '-gnu') }}
        with:
          name: binary-${{ matrix.target }}
          path: binaries
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: cargo package --locked
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
          merge-multiple: true
          path: binaries
      - uses: actions/download-artifact@v7
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - run: |
          cp target/package/tmplint-*.crate dist/
          packaging/release/assemble.sh binaries x86_64-unknown-linux-musl dist
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist

  draft:
    if: github.event_name == 'push'
    needs: assemble
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
