# The kinds that this repository owns. Lists are joined, so these add nothing. They keep each kind
# pruned when its last entry, or its whole file, is removed.
agents: []
rules: []
quotas: []
preferences: []
executors: []
workloads: []
workflows: []
schedules: []
subscriptions: []
connections: []
event_types: []
