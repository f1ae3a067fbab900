# Only the office reaches /admin of one host. It goes into the Gateway's namespace.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  name: shop-admin
  annotations:
    kube-usher.io/allow: 198.51.100.0/24
spec:
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: public
  action: DENY
  rules:
    - to:
        - operation:
            hosts: [shop.example.com, 'shop.example.com:*']
            paths: [/admin, /admin/*]
            ports: ['80', '443']
