# A VirtualService inside the Istio mesh: one call in ten to `search` goes to the new version.
apiVersion: v1
kind: Service
metadata:
  name: search-v1
spec:
  selector: { app: search, version: v1 }
  ports: [{ name: http, port: 80, targetPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata:
  name: search-v2
spec:
  selector: { app: search, version: v2 }
  ports: [{ name: http, port: 80, targetPort: 8080 }]
---
apiVersion: v1
kind: Service
metadata:
  name: search
  annotations:
    kube-usher.io/route: istio
    kube-usher.io/split: search-v1=90, search-v2=10
spec:
  selector: { app: search }
  ports: [{ name: http, port: 80, targetPort: 8080 }]
