quotas:
  - name: per-principal
    per: principal
    limit: 500
    window: 1h
