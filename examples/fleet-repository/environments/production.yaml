quotas:
  - name: per-principal
    per: principal
    limit: 500
    window: 1h

# Put your repository's name here. The first that matches, by name, applies.
bindings:
  - name: ci-apply
    issuer: https://token.actions.githubusercontent.com
    claims: { repository: acme/fleet, ref: refs/heads/production, environment: production }
    role: admin
    principal: ci:apply
  - name: ci-diff
    issuer: https://token.actions.githubusercontent.com
    claims: { repository: acme/fleet }
    role: viewer
    principal: ci:diff
