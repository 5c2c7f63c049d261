# For microsoft/onnxruntime: the label `release:1.24.2` puts a change into the next round for rel-1.24.2.
sources: [main]
targets: ["rel-*"]
labels: ["release:{target}"]

pull_request:
  # The release notes script finds a round by `cherry pick` in its title.
  round_title: "ORT {{target}} cherry pick round {{round}}"

ci:
  # Azure Pipelines may ignore an App's comment. After 15 minutes a new head takes its place.
  restart:
    - {checks: ["*Pipeline*"], comment: "/azp run {{checks}}"}

merge: {method: squash}

branches:
  "rel-*": {mode: round}
