# One list for every host of a Gateway. It goes into the Gateway's namespace, and leaves its TCP ports alone.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  name: internal
  annotations:
    kube-usher.io/allow: 198.51.100.0/24
spec:
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: internal
  action: DENY
  rules:
    - to:
        - operation:
            ports: ['80', '443']
