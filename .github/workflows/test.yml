name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  # Each night, the long tests run too.
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # The tests drive Debian's builds of real apps. Ubuntu ships its browsers only as snaps.
    container:
      image: rust:1.95-trixie
      options: --init --shm-size 2g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
      - run: .ci/run
      - name: The long tests
        if: ${{ !cancelled() && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') }}
        run: scripts/test --full

  # The hosted image grants Accessibility and Screen Recording to whatever a job starts.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
      - run: scripts/test
      - name: Build the app
        if: ${{ !cancelled() }}
        run: scripts/macos-bundle target/debug/deskhand "$RUNNER_TEMP"
      - name: Show the time of a walk, and how well the trees heal
        if: ${{ !cancelled() }}
        run: |
          { echo '```'; cat target/macos-trees/*.txt; echo '```'; } >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: macos-trees
          path: target/macos-trees/
