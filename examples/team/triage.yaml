# Deployment only: what the agent can do is in triage.js.
name: triage
resources:
  memory: 256Mi
  cpu: 1
environment:
  DUPLICATE_THRESHOLD: "0.4"
scaling:
  min_instances: 1
  max_instances: 4
  target_cpu_utilization: 70
