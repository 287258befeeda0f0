# Releases the version that Cargo.toml gives. Start it by hand, on the branch to release.
name: release

on:
  workflow_dispatch:
    inputs:
      publish:
        description: Tag and publish the release, and do not just build it
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # With the feature `gh-release`, the build asks GitHub for Z3's static library.
  READ_ONLY_GITHUB_TOKEN: ${{ github.token }}
  MACOSX_DEPLOYMENT_TARGET: "14.0"

jobs:
  linux-wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # Debian 12 has an older C library than the runner, so its wheel suits more systems.
    container: rust:bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: apt-get update && apt-get install -y python3-venv
      - run: python/build --profile dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: python/dist/*.whl
          if-no-files-found: error

  other-wheel:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - working-directory: python
        run: |
          python -m pip install --requirement requirements/build.txt
          maturin build --locked --profile dist --features wfcheck/gh-release --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: python/dist/*.whl
          if-no-files-found: error

  # On a machine that has not built it and has no Z3, with the oldest Python that it supports.
  try-wheel:
    needs: [linux-wheel, other-wheel]
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: actions/download-artifact@v5
        with:
          name: wheel-${{ matrix.runner }}
          path: wheel
      - run: |
          python -m pip install --no-index wheel/*.whl
          wfcheck conflicts --kind vacuous --no-shortcuts python/examples/robot.sleec
          python python/examples/robot.py

  archive:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: cargo build --locked --profile dist --features gh-release
      - run: target/dist/wfcheck conflicts --kind vacuous --no-shortcuts python/examples/robot.sleec
      - name: Pack the binary with its licences
        run: |
          version=$(target/dist/wfcheck --version)
          name=wfcheck-${version##* }-$(rustc --print host-tuple)
          mkdir "$name" archive
          cp README.md LICENSE-APACHE LICENSE-MIT python/LICENSE-Z3 "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/dist/wfcheck.exe "$name"
            7z a "archive/$name.zip" "$name"
          else
            cp target/dist/wfcheck "$name"
            tar -czf "archive/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: archive/*
          if-no-files-found: error

  publish:
    if: inputs.publish
    needs: [try-wheel, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - name: Point the pre-commit hooks at the wheels, tag that commit, and publish
        run: |
          tag=v$(cargo pkgid --package wfcheck | sed 's/.*[#@]//')
          address=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag
          scripts/pin-wheels "$address" release/*.whl >.pre-commit-wheels.txt
          (cd release && sha256sum wfcheck-* >SHA256SUMS)
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          git commit --message "Release $tag" .pre-commit-wheels.txt
          git tag "$tag"
          git push --atomic origin HEAD "$tag"
          gh release create "$tag" --verify-tag --generate-notes release/*
