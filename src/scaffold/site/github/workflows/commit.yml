# Commits the records that the calling workflow's GPU jobs uploaded. It runs none of the site's code.
name: commit
on:
  workflow_call:
    inputs:
      message:
        type: string
        required: true
jobs:
  commit:
    if: github.ref_type == 'branch'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      actions: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          pattern: measurements-*
          merge-multiple: true
          path: measurements
      - name: Commit the records
        env:
          GH_TOKEN: ${{ github.token }}
          MESSAGE: ${{ inputs.message }}
        run: |
          test -d measurements || exit 0
          git add measurements
          git diff --cached --quiet && exit
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit -m "$MESSAGE"
          # The branch may have moved while the GPU worked, and may move again now.
          push() { git pull --rebase origin "$GITHUB_REF" && git push origin "HEAD:$GITHUB_REF"; }
          push || push || push
          # A push by a workflow starts no other workflow.
          for workflow in check verify publish; do gh workflow run "$workflow.yml" --ref "$GITHUB_REF_NAME"; done
