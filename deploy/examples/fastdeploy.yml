# For PaddlePaddle/FastDeploy. Turn the project's own cherry-pick.yml off first: it answers the same label.
sources: [develop]
targets: ["release/**"]
labels: ["cherry-pick: {target}"]

pull_request:
  # Without this exact tag and the number, the Approval job wants one of three named people.
  title: "[Cherry-Pick]{{^title_has_tag}} {{/title_has_tag}}{{title}}({{source}})"
  body: "Cherry-pick of {{source}} to `{{target}}`.\n\ndevPR:{{url}}\n\n{{body}}"

ci:
  # No check is listed as required, since Approval never reports on release/online/...
  after_review: [Approval]
