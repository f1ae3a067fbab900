# One AWS service's ranges. Without the filter, the list admits anyone who rents a machine there.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: aws-cloudfront
spec:
  url: https://ip-ranges.amazonaws.com/ip-ranges.json
  select:
    - $.prefixes[?@.service == 'CLOUDFRONT'].ip_prefix
    - $.ipv6_prefixes[?@.service == 'CLOUDFRONT'].ipv6_prefix
