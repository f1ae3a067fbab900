# The connection comes from the CDN, and the client's address from X-Forwarded-For. A request must pass both lists.
# Add a provider or a feed named `cdn`. Until then nobody gets in.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: from-cdn
  annotations:
    kube-usher.io/allow: cdn
spec:
  ipAllowList: {}
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: from-office
  annotations:
    kube-usher.io/allow: office
spec:
  ipAllowList:
    ipStrategy:
      depth: 1
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: shop
spec:
  routes:
    - match: Host(`shop.example.com`)
      middlewares:
        - name: from-cdn
        - name: from-office
      services:
        - name: web
          port: http
