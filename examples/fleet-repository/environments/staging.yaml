quotas:
  - name: per-principal
    per: principal
    limit: 10
    window: 1h
