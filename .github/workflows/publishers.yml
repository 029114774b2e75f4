name: Publishers

on:
  schedule:
    - cron: "17 9 * * 2"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
          activate-environment: true
      - run: uv pip install .
      - name: Ask each publisher whether its address and headings still hold
        # Naming the shell turns on pipefail, so that a failed check fails the job.
        shell: bash
        run: ftc doctor --live | tee -a "$GITHUB_STEP_SUMMARY"
        env:
          FTC_CONTACT: ${{ github.server_url }}/${{ github.repository }}
