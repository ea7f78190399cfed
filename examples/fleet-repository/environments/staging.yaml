quotas:
  - name: per-principal
    per: principal
    limit: 10
    window: 1h

# Put your repository's name here. The first that matches, by name, applies.
bindings:
  - name: ci-apply
    issuer: https://token.actions.githubusercontent.com
    claims: { repository: acme/fleet, ref: refs/heads/staging, environment: staging }
    role: admin
    principal: ci:apply
  - name: ci-diff
    issuer: https://token.actions.githubusercontent.com
    claims: { repository: acme/fleet }
    role: viewer
    principal: ci:diff
