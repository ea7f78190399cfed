rules:
  - name: staff
    effect: allow
    principals: ["user:*", "team:platform"]
    capabilities: ["*"]
    groups: ["*"]
