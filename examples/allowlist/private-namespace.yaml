# Every route and LoadBalancer in this Namespace gets the list, with no annotation of its own.
apiVersion: v1
kind: Namespace
metadata:
  name: staging
  labels:
    kube-usher.io/private: 'true'
  annotations:
    kube-usher.io/allow: office
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: preview
  namespace: staging
spec:
  ingressClassName: nginx
  rules:
    - host: preview.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: preview
                port:
                  number: 80
