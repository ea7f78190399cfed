apiVersion: apps/v1
kind: Deployment
metadata:
  name: caproute-proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: caproute
      app.kubernetes.io/component: proxy
  template:
    metadata:
      labels: *labels
    spec:
      terminationGracePeriodSeconds: 30
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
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
        - name: haproxy
          image: docker.io/library/haproxy:3.0
          command: [haproxy, -db, -f, /etc/caproute/proxy/haproxy.cfg]
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            # In full, since HAProxy tries no search domains.
            - { name: REPLICAS, value: caproute-replicas.$(POD_NAMESPACE).svc.cluster.local }
            - { name: CERTIFIED_NAME, value: caproute.$(POD_NAMESPACE).svc }
          ports:
            - { name: https, containerPort: 8080 }
            - { name: grpc, containerPort: 50051 }
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 1Gi }
          # A replica answers it, so a proxy gets calls only once it has found one.
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /readyz }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: { port: https }
          # Time for every node to stop sending new connections here.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/caproute/proxy, readOnly: true }
            - { name: tls, mountPath: /etc/caproute/tls, readOnly: true }
      volumes:
        - name: config
          configMap: { name: caproute-proxy }
        # HAProxy reads it once. After a renewal, run: kubectl rollout restart deployment/caproute-proxy
        - name: tls
          secret: { secretName: caproute-tls, defaultMode: 288 } # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: caproute
spec:
  selector:
    app.kubernetes.io/name: caproute
    app.kubernetes.io/component: proxy
  ports:
    - { name: https, port: 8080, targetPort: https }
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: caproute-proxy
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: caproute
      app.kubernetes.io/component: proxy
