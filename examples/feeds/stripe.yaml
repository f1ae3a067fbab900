# The addresses that Stripe sends webhooks from.
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: stripe-webhooks
spec:
  url: https://stripe.com/files/ips/ips_webhooks.json
  select:
    - $.WEBHOOKS[*]
