apiVersion: apps/v1
kind: Deployment
metadata:
  name: caproute
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # The proxy finds a new replica by DNS, whose answers a cluster may keep for 30 s.
  minReadySeconds: 30
  progressDeadlineSeconds: 900
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: caproute
      app.kubernetes.io/component: replica
  template:
    metadata:
      labels: *labels
    spec:
      # A replica finishes its calls for up to 10 s, closes its connections within 2 s, and then its database.
      terminationGracePeriodSeconds: 30
      # Kubernetes would set CAPROUTE_HTTP_PORT for a Service named caproute-http, and so on.
      enableServiceLinks: false
      # Turn it on to accept the tokens of service accounts: the replica needs its own to fetch the cluster's keys.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *labels }
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: *labels }
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: caproute
          image: caproute
          args: [serve]
          env:
            - name: CAPROUTE_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: caproute, key: database-url }
            # A replica reads these files again when they change.
            - { name: CAPROUTE_ADMIN_TOKEN_FILE, value: /etc/caproute/secrets/admin-token }
            - { name: CAPROUTE_SECRET_KEY_FILE, value: /etc/caproute/secrets/secret-key }
            - { name: CAPROUTE_METRICS_TOKEN_FILE, value: /etc/caproute/secrets/metrics-token }
            - { name: CAPROUTE_TLS_CERT, value: /etc/caproute/tls/tls.crt }
            - { name: CAPROUTE_TLS_KEY, value: /etc/caproute/tls/tls.key }
            # Room for all the default limits at once. Keep the memory limit well above it.
            - { name: NODE_OPTIONS, value: --max-old-space-size=2048 }
          ports:
            - { name: https, containerPort: 8080 }
            - { name: grpc, containerPort: 50051 }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            # None for the CPU: a replica that is throttled delays every call.
            limits: { memory: 3Gi }
          # The ports open after the migrations, which get 12 minutes.
          startupProbe:
            httpGet: { scheme: HTTPS, port: https, path: /healthz }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 360
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /readyz }
            periodSeconds: 5
            timeoutSeconds: 5
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /healthz }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /etc/caproute/secrets, readOnly: true }
            - { name: tls, mountPath: /etc/caproute/tls, readOnly: true }
      volumes:
        - name: secrets
          secret: { secretName: caproute, defaultMode: 288 } # 0440
        - name: tls
          secret: { secretName: caproute-tls, defaultMode: 288 }
---
# Gives the proxy and Prometheus the address of each replica. Clients call the Service "caproute".
apiVersion: v1
kind: Service
metadata:
  name: caproute-replicas
spec:
  clusterIP: None
  # The proxy checks /readyz itself, so it learns sooner than DNS could tell it.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: caproute
    app.kubernetes.io/component: replica
  ports:
    - { name: https, port: 8080, targetPort: https }
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: caproute
spec:
  maxUnavailable: 1
  # No replica is ready while the database is away, which must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: caproute
      app.kubernetes.io/component: replica
