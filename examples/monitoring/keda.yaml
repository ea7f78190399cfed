# Scales the Deployment "reviewer", whose pods register as instances of the group "reviewer" in caproute's
# namespace "default". Change those names, the address and the threshold.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reviewer
spec:
  scaleTargetRef:
    name: reviewer
  # A group has series once an instance has registered, or a preference's target names it exactly.
  # Where several groups can take the work, put a preference: queued demand follows its first tier and its weights.
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus:9090
        query: >-
          max(caproute_group_slots_in_use{namespace="default",group="reviewer"}
          + caproute_group_queued_demand{namespace="default",group="reviewer"})
        # The capacity of one pod.
        threshold: "4"
        # The series are absent while the database is away, which must not count as no demand.
        ignoreNullValues: "false"
