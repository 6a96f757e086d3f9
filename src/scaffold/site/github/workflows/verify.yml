# Reruns every kernel and compares with the records. Once a week, and on `gh workflow run verify -f record=true`, it
# also commits what it saw, which pages then count as a reproduction.
#
# This runs the site's code on your GPU runner. Only someone who may push can start it: never add the triggers
# `pull_request` or `pull_request_target`. To verify a fork's change, read it, and push it to a branch here.
name: verify
on:
  push:
    branches: ["**"]
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      record:
        description: Commit the reruns
        type: boolean
        default: false
permissions:
  contents: read
concurrency:
  group: verify-${{ github.ref }}-${{ inputs.record || github.event_name == 'schedule' }}
  cancel-in-progress: true
jobs:
  shard:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2] # 1 to N, for as many GPU runners as you have
    env:
      RECORD: ${{ (inputs.record || github.event_name == 'schedule') && 'yes' || '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/glossgen
      - run: glossgen verify --shard "$SHARD" --junit junit.xml --markdown "$GITHUB_STEP_SUMMARY" ${RECORD:+--record}
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: junit-${{ matrix.shard }}
          path: junit.xml
          overwrite: true
      - name: Keep the reruns, also those that failed
        if: ${{ !cancelled() && env.RECORD }}
        uses: actions/upload-artifact@v6
        with:
          name: measurements-${{ matrix.shard }}
          path: measurements/rerun*/*.json # With this `*`, the artifact keeps the folder's name.
          overwrite: true
  # One check for all shards, for a branch rule to require. It always runs, since a skipped check counts as passed.
  verify:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    permissions:
      statuses: write
    env:
      STATE: ${{ needs.shard.result == 'success' && 'success' || 'failure' }}
    steps:
      # commit.yml starts this workflow by hand. Such a run does not show on a pull request, but a commit status does.
      - if: ${{ github.event_name == 'workflow_dispatch' && needs.shard.result != 'cancelled' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/statuses/$GITHUB_SHA" -f context=verify -f state="$STATE" \
            -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
      - run: test "$STATE" = success
  commit:
    needs: shard
    if: ${{ !cancelled() && (inputs.record || github.event_name == 'schedule') }}
    permissions:
      contents: write
      actions: write
    uses: ./.github/workflows/commit.yml
    with:
      message: Record reruns
