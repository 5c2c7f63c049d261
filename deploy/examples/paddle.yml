# For PaddlePaddle/Paddle. Turn the project's own cherry-pick.yml off first: it answers the same label, and removes it.
sources: [develop]
targets: ["release/**"]
labels: ["cherry-pick: {target}"]

pull_request:
  # `[release/3.4][CI] x`, or `[release/3.4] x` where the original has no tag.
  title: "[{{target}}]{{^title_has_tag}} {{/title_has_tag}}{{title}}"
  # The template check wants nothing before the original's first heading, and `devPR:` after its last.
  body: "{{body}}\n\nCherry-pick of {{source}} to `{{target}}`.\n\ndevPR:{{url}}"

ci:
  # This job is red until the right people have approved, which is no flake.
  after_review: ["Check approval"]
  # The jobs merge the branch's tip themselves, and a new head would cost the `skip-ci` labels and the approvals.
  on_branch_move: rerun
