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
      - alert: CaprouteQuotaHoldsWork
        expr: max by (namespace, quota) (caproute_quota_waiters) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: "Work in {{ $labels.namespace }} has waited for room in quota {{ $labels.quota }} for 15 minutes. More instances will not help, unless the quota is for each agent."
      - alert: CaprouteBudgetNearlySpent
        # Meant for budgets. Add a matcher on quota to leave out those that are meant to be full, such as a provider's rate.
        expr: max by (namespace, quota) (caproute_quota_used / caproute_quota_limit) > 0.9
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "An allowance of quota {{ $labels.quota }} in {{ $labels.namespace }} is over 90% used. caproute quotas shows whose."
      - alert: CaprouteGroupHasNoSlots
        expr: >-
          max by (namespace, group) (caproute_group_queued_demand) > 0
          and max by (namespace, group) (caproute_group_slots) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Work waits for {{ $labels.group }} in {{ $labels.namespace }}, and no instance of it takes work."
      - alert: CaprouteEjectedForLong
        expr: max by (namespace, group) (caproute_group_ejections) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.group }} in {{ $labels.namespace }} has had an ejection for 15 minutes. caproute agents shows the evidence."
      - alert: CaprouteEjectedOften
        expr: sum by (namespace, group) (increase(caproute_ejections_total[1h])) > 5
        labels: { severity: warning }
        annotations:
          summary: "Instances of {{ $labels.group }} in {{ $labels.namespace }} are ejected again and again."
      - alert: CaprouteTasksFailing
        # Over a fifth of those with a result, and at least five, so that one failure of a quiet group is no alarm.
        expr: >-
          sum by (namespace, group) (increase(caproute_tasks_ended_total{state="failed"}[15m])) >= 5
          and sum by (namespace, group) (increase(caproute_tasks_ended_total{state="failed"}[15m]))
          > 0.25 * sum by (namespace, group) (increase(caproute_tasks_ended_total{state="succeeded"}[15m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of the tasks of {{ $labels.group }} in {{ $labels.namespace }} fail. Once that is mended, see caproute tasks retry."
      - alert: CaprouteTasksUnroutable
        expr: sum by (namespace) (increase(caproute_tasks_ended_total{state="unroutable"}[15m])) >= 5
        labels: { severity: warning }
        annotations:
          summary: "Tasks in {{ $labels.namespace }} end without an agent. caproute tasks --state unroutable lists them."
      - alert: CaprouteDeadlock
        expr: sum by (namespace, group) (increase(caproute_deadlocks_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A delegation of {{ $labels.group }} in {{ $labels.namespace }} was refused to end a deadlock. Its reason names the cycle."
      - alert: CaprouteStreamClosed
        expr: max by (namespace, group) (caproute_group_agents_stream_closed) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "An instance of {{ $labels.group }} in {{ $labels.namespace }} is online with no assignment stream, and gets no tasks."
      - alert: CaprouteHandlersStuck
        expr: max by (namespace, group) (caproute_group_agents_stuck) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A handler of {{ $labels.group }} in {{ $labels.namespace }} runs on after its lease has ended, and takes a slot."
      - alert: CaprouteScheduleTroubled
        expr: max by (namespace, kind) (caproute_schedules_troubled) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Schedules in {{ $labels.namespace }} are {{ $labels.kind }}. caproute drift says which, and why."
      - alert: CaprouteDeliveriesFail
        expr: sum by (kind) (increase(caproute_deliveries_total{outcome="failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A {{ $labels.kind }} fired and could make no task. caproute deliveries says why."
      - alert: CaprouteLongTransaction
        expr: max(caproute_database_oldest_transaction_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: An open transaction keeps dead rows from being cleaned up, which slows every grant.
      - alert: CaprouteTurnsContended
        # Over half of the turns, and at least ten a second, since the lock costs a quiet server nothing.
        expr: >-
          sum(rate(caproute_turns_total{kind="locked"}[5m])) >= 10
          and sum(rate(caproute_turns_total{kind="locked"}[5m]))
          > sum(rate(caproute_turns_total{kind="optimistic"}[5m])) + sum(rate(caproute_turns_total{kind="pipelined"}[5m]))
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Most turns take the lock. Send each namespace's calls to one replica.
      - alert: CaprouteLimitHit
        expr: sum by (method) (rate(caproute_rpc_errors_total{code="RESOURCE_EXHAUSTED"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Calls of {{ $labels.method }} keep hitting a limit. Their errors name it."
