# Builds wheels and archives for each system. A tag `v...` also puts them in a draft release, for a maintainer to
# publish. Nothing is sent to PyPI.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04 }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm }
          - { name: macos-aarch64, runner: macos-15 }
          - { name: macos-x86_64, runner: macos-15-intel }
          - { name: windows-x86_64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update --no-self-update stable && rustup default stable
      - run: python -m pip wheel --no-deps --wheel-dir dist .
      - name: Install the wheel, and build a site with it
        run: |
          python -m pip install dist/*.whl
          glossgen init "$RUNNER_TEMP/site"
          glossgen build --drafts --root "$RUNNER_TEMP/site"
      - name: Put the wheel's program into an archive
        env:
          NAME: glossgen-${{ matrix.name }}
        run: |
          python -m zipfile -e dist/*.whl unpacked
          mkdir "$NAME"
          install unpacked/*.data/scripts/glossgen* "$NAME"
          cp README.md CHANGELOG.md LICENSE-* "$NAME"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: dist
          overwrite: true
  draft:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum glossgen-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag \
            --notes "See CHANGELOG.md." glossgen-* SHA256SUMS
