name: Install glossgen
description: >-
  Puts glossgen on the PATH, unless the runner has it already. It comes from the place that glossgen-source.txt names,
  and not from a repository variable, which a fork's pull request would not get.
runs:
  using: composite
  steps:
    - id: look
      shell: bash
      run: |
        command -v glossgen && exit
        if ! grep -q '^ *[^#[:space:]]' glossgen-source.txt; then
          echo "::error file=glossgen-source.txt::Say in this file where glossgen comes from"
          exit 1
        fi
        python3 -m venv "$RUNNER_TEMP/glossgen"
        echo "missing=true" >> "$GITHUB_OUTPUT"
    - id: cache
      if: steps.look.outputs.missing
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/glossgen-wheel
        key: glossgen-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('glossgen-source.txt') }}
    - if: steps.look.outputs.missing && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$RUNNER_TEMP/glossgen/bin/pip" wheel --no-deps --wheel-dir "$RUNNER_TEMP/glossgen-wheel" -r glossgen-source.txt
    # Saved at once: actions/cache would save it only if the whole job succeeded.
    - if: steps.look.outputs.missing && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/glossgen-wheel
        key: ${{ steps.cache.outputs.cache-primary-key }}
    # Only glossgen goes on the PATH, so that `python3` stays the runner's own.
    - if: steps.look.outputs.missing
      shell: bash
      run: |
        "$RUNNER_TEMP/glossgen/bin/pip" install "$RUNNER_TEMP"/glossgen-wheel/*.whl
        mkdir "$RUNNER_TEMP/glossgen-bin"
        cp "$RUNNER_TEMP/glossgen/bin/glossgen" "$RUNNER_TEMP/glossgen-bin"
        echo "$RUNNER_TEMP/glossgen-bin" >> "$GITHUB_PATH"
