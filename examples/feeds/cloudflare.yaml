# Cloudflare's proxies, as one plain list for each family. Ask for both: `cloudflare-v4, cloudflare-v6`.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: cloudflare-v4
spec:
  url: https://www.cloudflare.com/ips-v4
---
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: cloudflare-v6
spec:
  url: https://www.cloudflare.com/ips-v6
