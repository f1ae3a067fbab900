# A Fleet whose routes exist before allocation, so that the answer to warm-allocation.yaml holds a URL that works.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: warm
spec:
  replicas: 2
  template:
    spec:
      ports:
        # Any other policy opens a port of the node, which no allowlist covers.
        - name: websocket
          portPolicy: None
          protocol: TCP
          containerPort: 7654
      template:
        metadata:
          labels:
            # Each pod's name is its id.
            kube-usher.io/expose: 'true'
          annotations:
            kube-usher.io/route: ingress
            kube-usher.io/host: play.example.com
            # Keeps players out between matches. A list that admits nobody is never ready, so name your monitoring.
            kube-usher.io/allow: 192.0.2.1
        spec:
          containers:
            - name: server
              image: example.com/game-server:1
