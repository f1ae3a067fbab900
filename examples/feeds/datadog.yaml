# Datadog's webhooks and synthetic tests. One selector takes both families, so either may be empty.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: datadog-webhooks
spec:
  url: https://ip-ranges.datadoghq.com/
  select:
    - $.webhooks['prefixes_ipv4', 'prefixes_ipv6'][*]
---
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: datadog-synthetics
spec:
  url: https://ip-ranges.datadoghq.com/
  select:
    - $.synthetics['prefixes_ipv4', 'prefixes_ipv6'][*]
