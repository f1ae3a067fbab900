# Takes a server of warm-fleet.yaml whose route exists, and lets the match's players in. Use `kubectl create`.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
metadata:
  generateName: warm-
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: warm
      matchExpressions:
        - { key: kube-usher.io/route-ready, operator: Exists }
  metadata:
    annotations:
      kube-usher.io/allow: 203.0.113.2, 203.0.113.3
