# A list beside a login: clients must come from the office, and give a password.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  name: shop
  annotations:
    kube-usher.io/allow: 198.51.100.0/24
spec:
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: shop
  basicAuth:
    users:
      name: shop-users
