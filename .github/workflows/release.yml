name: Release

# A version tag makes a draft release. A run by hand only builds the files.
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
        # The oldest systems on offer, since a binary runs only on its own C library or a newer one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
          if [[ $RUNNER_OS == macOS ]]; then scripts/macos-prepare; else scripts/install-packages scripts/packages/{build,run}*.txt; fi
          cargo build --release --locked
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/deskhand --version)" = "deskhand ${GITHUB_REF_NAME#v}"
      # In a build of the whole workspace, another crate can turn on a feature that the library lacks.
      - name: Check that the library builds alone
        run: cargo doc --package deskhand-desktop --no-deps --locked
        env:
          RUSTDOCFLAGS: -Dwarnings
      - run: scripts/package target/release/deskhand dist
      - name: Try the package
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes ./dist/*.deb
          scripts/private-desktop /usr/bin/deskhand demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum deskhand* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag deskhand* SHA256SUMS
