# Only the CDN may connect, and the list goes by the client's address that it forwards.
# Add a cluster-wide provider or a feed named `cdn`. Until then nobody gets in.
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: shop
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/via: cdn
spec:
  routes:
    - match: Host(`shop.example.com`)
      services:
        - name: web
          port: http
