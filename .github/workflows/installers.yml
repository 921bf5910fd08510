name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "tests/installers/**", "constraints.txt", ".github/workflows/installers.yml"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A build needs the glibc that it was made with, so it is made in an older Linux than the runner's.
          - os: ubuntu-24.04
            image: debian:12
          - os: windows-2025
          - os: macos-15
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.image || '' }}
      # The test of the package makes a root of its own.
      options: --privileged
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - name: Install Linux's tools
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install --yes git make binutils xz-utils python3-venv libpython3.11 debootstrap xvfb xdotool \
            libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libglib2.0-0
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"

      - name: Install Windows's tools
        if: runner.os == 'Windows'
        run: |
          choco install --yes --no-progress make innosetup
          printf '%s\n' 'C:\Program Files (x86)\Inno Setup 6' >> "$GITHUB_PATH"

      - name: Build
        run: make installer BASE_PYTHON=${{ runner.os == 'Linux' && 'python3' || 'python' }}
      - name: Install, use and remove
        run: make installer-test
      - name: Install with pip
        if: runner.os == 'Linux'
        run: make wheel-test

      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: facelens-${{ runner.os }}
          compression-level: 0
          path: |
            dist/
            output/installer-test/
