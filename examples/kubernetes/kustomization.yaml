# Replicas of caproute on your PostgreSQL, behind a proxy that keeps each of caproute's namespaces on one replica.
# Clients call https://caproute.caproute.svc on port 8080 (HTTP) or 50051 (gRPC).
#
# Build and push the image, name it below, make two Secrets, and run `kubectl apply -k` on this folder.
#   caproute       database-url, admin-token, secret-key, metrics-token
#   caproute-tls   tls.crt for caproute.caproute.svc, tls.key, and the ca.crt that signed it
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: caproute
images:
  - name: caproute
    newName: registry.example.com/caproute
    newTag: 0.2.0
resources:
  - replicas.yaml
  - proxy.yaml
configMapGenerator:
  - name: caproute-proxy
    files: [haproxy.cfg]
