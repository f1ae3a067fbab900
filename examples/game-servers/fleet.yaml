# An Agones Fleet. Its pods have no Service and no route until allocation.yaml gives one of them an id.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: lobby
spec:
  replicas: 2
  template:
    spec:
      ports:
        # Players come through the route, so no port of the node is needed.
        - name: websocket
          portPolicy: None
          protocol: TCP
          containerPort: 7654
      template:
        metadata:
          # These hold for every match. An allocation's own annotations win over them.
          annotations:
            kube-usher.io/route: ingress
            kube-usher.io/host: play.example.com
        spec:
          containers:
            - name: server
              image: example.com/game-server:1
