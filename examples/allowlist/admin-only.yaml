# The site is public, and only the office reaches /admin. The longer path wins.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: site
spec:
  ingressClassName: traefik
  rules:
    - host: www.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: web, port: { name: http } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: admin
  annotations:
    kube-usher.io/allow: office
spec:
  ingressClassName: traefik
  rules:
    - host: www.example.com
      http:
        paths:
          - path: /admin
            pathType: Prefix
            backend: { service: { name: web, port: { name: http } } }
