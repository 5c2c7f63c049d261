# For Lightning-AI/pytorch-lightning: a milestone puts a change into the next round.
sources: [master]
targets: ["release/*"]
milestones: ["v{target}.x", "{target}.x"]
# Neither name ends in its version. Move the alias of release/stable at each minor release.
aliases:
  "2.5": release/2.5.x
  "2.6": release/stable

pull_request:
  round_title: "[Rebase & Merge] Patch release for {{target}}, round {{round}}"

conflicts:
  rules:
    - {paths: ["src/lightning/*/CHANGELOG.md"], resolve: changelog}

approvals: {codeowners: true}

ci:
  # Workflows are filtered by path, and this job waits for the ones that apply.
  # Add no `restart` rule for docs-build.yml: dispatching it deploys the docs.
  required: [required-jobs]

merge: {method: rebase}

branches:
  "release/*": {mode: round}
