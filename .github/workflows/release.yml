# Untried: this workflow has never run, and of its bundles only the .deb has been installed. Nothing is signed.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner with WebKitGTK 4.1, so that the programs also run on Debian 12's C library.
          - { os: ubuntu-22.04 }
          - { os: macos-latest, flags: "--bundles app,dmg" }
          # The command line is added only now: named in tauri.conf.json, it would have to exist before the build.
          - { os: windows-latest, flags: "--bundles nsis --config scripts/windows-bundle.json" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: ./x package --bundles deb,rpm,appimage
      - if: runner.os != 'Linux'
        run: |
          npm ci
          npm run build
          cargo build --workspace --locked --release
          npx tauri bundle --ci ${{ matrix.flags }}
      - run: |
          mkdir bundles
          shopt -s nullglob
          cp target/release/bundle/*/*.{deb,rpm,AppImage,dmg,exe} target/release/bundle/slipway-syncer-*.tar bundles
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: bundles
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- * >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
