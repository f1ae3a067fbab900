# A private playtest of a UDP game. Usher must run with --allowed-service-types=ClusterIP,LoadBalancer.
apiVersion: v1
kind: Pod
metadata:
  name: playtest
  labels:
    synth: QX7K
  annotations:
    kube-usher.io/service-type: LoadBalancer
    kube-usher.io/ports: 7777/UDP, query
    kube-usher.io/allow: 198.51.100.0/24
spec:
  containers:
    - name: server
      image: example.com/game-server:1
      ports:
        - { containerPort: 7777, protocol: UDP }
        - { containerPort: 27015, protocol: UDP, name: query }
