# One Google Cloud region. It admits every customer there, so use it only beside a login.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: google-cloud-europe-west1
spec:
  url: https://www.gstatic.com/ipranges/cloud.json
  select:
    - $.prefixes[?@.scope == 'europe-west1']['ipv4Prefix', 'ipv6Prefix']
