# Publishes the default branch's signed entries. In the repository's settings, set the source of Pages to GitHub Actions.
name: publish
on: [push, workflow_dispatch]
permissions:
  contents: read
concurrency: publish-${{ github.ref }}
jobs:
  build:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/glossgen
      - run: glossgen build --frozen
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
