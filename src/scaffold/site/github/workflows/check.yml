# Checks every change, and leaves a preview to download. It runs none of the site's code,
# so it is safe for forks' pull requests.
name: check
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/glossgen
      - name: Install NVRTC, to compile the kernels
        run: |
          pip install --target "$RUNNER_TEMP/cuda" nvidia-cuda-{nvrtc,runtime,crt,cccl}'==13.0.*'
          echo "PYTHONPATH=$RUNNER_TEMP/cuda" >> "$GITHUB_ENV"
      - run: glossgen check
      - name: Build the preview, also where records are missing
        if: ${{ !cancelled() }}
        id: preview
        run: glossgen build --drafts --frozen
      - if: ${{ !cancelled() && steps.preview.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: preview
          path: preview
          retention-days: 14
          overwrite: true
  # commit.yml starts this workflow by hand. Such a run does not show on a pull request, but a commit status does.
  status:
    needs: check
    if: ${{ !cancelled() && github.event_name == 'workflow_dispatch' }}
    runs-on: ubuntu-latest
    permissions:
      statuses: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          STATE: ${{ needs.check.result == 'success' && 'success' || 'failure' }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/statuses/$GITHUB_SHA" -f context=check -f state="$STATE" \
            -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
