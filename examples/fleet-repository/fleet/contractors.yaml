rules:
  - name: contractors
    effect: allow
    principals: ["contractor:*"]
    capabilities: ["tool:github/*"]
    groups: [coder]
