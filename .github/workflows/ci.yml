name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # A fixed toolchain, so that a new clippy lint cannot fail an unrelated change.
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/run
