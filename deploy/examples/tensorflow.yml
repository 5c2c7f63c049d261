# For tensorflow/tensorflow, where most changes have no pull request: comment `/cherry-pick SHA to r2.16` on an issue.
sources: [master]
# `r2.*` would also fit the branches of the project's own workflow, such as r2.9-1a2b3c4.
targets: ["r2.?", "r2.??"]

pull_request:
  title: '{{target}} cherry-pick: {{short_sha}} "{{title}}"'
  body: "Picked from {{url}}"
  # Put the release owner's login here.
  reviewers: [release-owner]
  # Labels here publish images and start the internal import, so none is copied.
  copy_labels: []

ci:
  required: ["Kokoro*"]
  restart:
    - {checks: ["Kokoro*"], label: "kokoro:force-run"}
