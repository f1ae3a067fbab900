# One list for every route of a Gateway. It goes into the Gateway's namespace.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  name: internal
  annotations:
    kube-usher.io/allow: 198.51.100.0/24
spec:
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: internal
