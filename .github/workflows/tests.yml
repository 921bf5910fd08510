name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - name: Test on Linux
        if: runner.os == 'Linux'
        run: sudo --preserve-env env "PATH=$PATH" .ci/run
      - name: Install make
        if: runner.os == 'Windows'
        run: choco install --yes --no-progress make
      - name: Test
        if: runner.os != 'Linux'
        run: make test BASE_PYTHON=python
