# Prometheus alert rules; list this file under rule_files. The thresholds are starting points.
groups:
  - name: caproute
    rules:
      - alert: CaprouteAbsent
        expr: absent(caproute_ready)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica is being scraped. Check the replicas, and the token that Prometheus sends.
      - alert: CaprouteNotReady
        expr: caproute_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its database is probably away."
      - alert: CaprouteQueueStalled
        expr: max by (namespace) (caproute_queue_oldest_seconds) > 120
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Work in {{ $labels.namespace }} waits over two minutes. Explain shows why."
      - alert: CaprouteGroupHasNoSlots
        expr: >-
          max by (namespace, group) (caproute_group_queued_demand) > 0
          and max by (namespace, group) (caproute_group_slots) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Work waits for {{ $labels.group }} in {{ $labels.namespace }}, and no instance of it takes work."
      - alert: CaprouteLongTransaction
        expr: max(caproute_database_oldest_transaction_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: An open transaction keeps dead rows from being cleaned up, which slows every grant.
      - alert: CaprouteLimitHit
        expr: sum by (method) (rate(caproute_rpc_errors_total{code="RESOURCE_EXHAUSTED"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Calls of {{ $labels.method }} keep hitting a limit. Their errors name it."
