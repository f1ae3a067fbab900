# An HTTPRoute on the Gateway edge. A request for /cart/items reaches the pods as /items.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: traefik
  listeners: [{ name: web, protocol: HTTP, port: 8000 }]
---
apiVersion: v1
kind: Service
metadata:
  name: cart
  annotations:
    kube-usher.io/route: httproute
    kube-usher.io/gateway: edge
    kube-usher.io/host: shop.example.com
    kube-usher.io/path: /cart
    kube-usher.io/strip-prefix: 'true'
spec:
  selector:
    app: cart
  ports:
    - name: http
      port: 80
      targetPort: 8080
