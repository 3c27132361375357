# Builds the packages once, and tests them on the systems that .ci/run can only emulate or compile for.
# For a tag such as v0.3.0, it then attaches them to the release.
name: packages

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the checkout and the build scripts need
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git make python3 zstd
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/idmint/toolchains
            ~/.cache/idmint/zig-cache
          key: native-${{ hashFiles('scripts/native/*', 'scripts/conda-tool') }}
      - run: make dist
      - name: Build the C tests
        run: |
          for target in win-x64 osx-x64 osx-arm64; do
            work=$(scripts/build-native --tests "$target")
            mkdir -p "build/c-tests/$target"
            cp -RL "$work/tests" "$work/lib" "build/c-tests/$target"
          done
          tar -C build --exclude CMakeFiles -czf c-tests.tgz c-tests
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: build/dist
      - uses: actions/upload-artifact@v4
        with:
          name: c-tests
          path: c-tests.tgz

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: win-x64, runner: windows-2022 }
          - { target: osx-arm64, runner: macos-15 }
          - { target: osx-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      PYTHON: python
      TARGET: ${{ matrix.target }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 8.0.x
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - name: C
        run: |
          tar -xzf c-tests/c-tests.tgz
          tests/packages/on-this-system c "c-tests/$TARGET"
      - name: Python
        if: ${{ !cancelled() }}
        run: tests/packages/on-this-system python dist
      - name: Node
        if: ${{ !cancelled() }}
        run: tests/packages/on-this-system node dist
      - name: .NET
        if: ${{ !cancelled() }}
        run: tests/packages/on-this-system dotnet dist
      - name: Java
        if: ${{ !cancelled() }}
        run: tests/packages/on-this-system java dist

  # In a container of its own, since the actions above need glibc on Arm.
  alpine:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: |
          docker run --rm --volume "$PWD:/idmint" --workdir /idmint alpine:3.21 sh -ec '
            apk add bash python3 nodejs npm dotnet8-sdk openjdk17-jdk
            for language in python node dotnet java; do
              tests/packages/on-this-system "$language" dist
            done'

  from-source:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2022]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes nettle-dev libjansson-dev libsqlite3-dev libpopt-dev
      - if: runner.os == 'macOS'
        run: brew install nettle jansson sqlite popt
      - if: runner.os == 'Windows'
        run: |
          /c/msys64/usr/bin/pacman -Sy --noconfirm mingw-w64-ucrt-x86_64-{gcc,cmake,ninja,pkgconf,nettle,jansson,sqlite3}
          echo 'C:/msys64/ucrt64/bin' >>"$GITHUB_PATH"
      - run: |
          url=git+$(python -c 'import pathlib; print(pathlib.Path.cwd().as_uri())')
          cp examples/keys.py examples/keys.mjs "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          python -m pip install "$url"
          python keys.py
          npm install --prefix . "$url"
          node keys.mjs

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, alpine]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: The tag names the version that was built
        run: ls "idmint-${GITHUB_REF_NAME#v}".{tgz,jar,pom}
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" ./* --clobber
