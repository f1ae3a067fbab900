# The addresses that GitHub sends webhooks from. Other keys of the same document are `actions` and `web`.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: github-hooks
spec:
  url: https://api.github.com/meta
  select:
    - $.hooks[*]
