# One of GitHub's own runners, which older versions of actionlint do not know.
self-hosted-runner:
  labels: [macos-15-intel]
