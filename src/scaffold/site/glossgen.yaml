# yaml-language-server: $schema=schemas/site.json
title: GPU glossary
# Where the site is published. The sitemap and the feed need it.
# base_url: https://example.org/glossary/

# The site's git repository. With it, evidence pages give the commands that rerun them, and a link to colab.ipynb.
# source_url: https://github.com/OWNER/REPOSITORY

# The GPU whose figures the prose quotes. Without it, the one model that has records.
# gpu: H100

# Publish only what a reviewer has sealed with `glossgen sign`.
require_seal: true
