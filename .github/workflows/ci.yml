name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    # Debian, as root: .ci/run installs chromium with apt, which on Ubuntu gives only a snap.
    container:
      image: python:${{ matrix.python }}
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
