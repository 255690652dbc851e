name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Allow the user namespaces that isolate the agent CLIs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: tests/run
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
