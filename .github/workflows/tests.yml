name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - run: uv pip install --compile-bytecode --editable ".[dev]"
      - name: Run the sample as a user would
        run: ftc run --sample
        env:
          FTC_HOME: ${{ runner.temp }}/a folder with spaces
      - run: pytest -n auto
      - run: pytest -n auto -m slow
        env:
          PYTHONUTF8: "1"

  style:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
          activate-environment: true
      - run: uv pip install --editable ".[dev]"
      - run: ruff check && ruff format --check && mypy && lint-imports
