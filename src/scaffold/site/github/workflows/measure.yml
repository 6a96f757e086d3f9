# Records a branch's missing and stale runs, and commits them to it: `gh workflow run measure --ref BRANCH`.
#
# This runs the site's code on your GPU runner. Only someone who may push can start it: never add the triggers
# `pull_request` or `pull_request_target`. The job that runs that code has no right to write.
name: measure
on:
  workflow_dispatch:
    inputs:
      drifted:
        description: Also replace the records that have drifted
        type: boolean
        default: false
permissions:
  contents: read
concurrency: measure-${{ github.ref }}
jobs:
  measure:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/glossgen
      - run: glossgen measure ${{ inputs.drifted && '--drifted' || '' }}
      - name: Keep the good records, also where a run failed
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: measurements-new
          path: measurements/*/*.json
          overwrite: true
  commit:
    needs: measure
    if: ${{ !cancelled() }}
    permissions:
      contents: write
      actions: write
    uses: ./.github/workflows/commit.yml
    with:
      message: Record measurements
