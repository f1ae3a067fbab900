# The route is closed to all but the office. GitHub reaches /hooks, and everyone /status.
# It needs the Gateway of httproute.yaml, and a provider or feed called github-hooks.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: ci
  namespace: default
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/allow-paths: |
      /hooks: github-hooks
      /status: 0.0.0.0/0, ::/0
spec:
  parentRefs:
    - name: edge
  hostnames: [ci.example.com]
  rules:
    - backendRefs: [{ name: ci, port: 80 }]
    # Only Envoy Gateway needs the names.
    - name: hooks
      matches: [{ path: { type: PathPrefix, value: /hooks } }]
      backendRefs: [{ name: ci, port: 80 }]
    - name: status
      matches: [{ path: { type: PathPrefix, value: /status } }]
      backendRefs: [{ name: ci, port: 80 }]
