# Recorded by scripts/record-release.js. Do not edit it: list intended changes in ../corrections.js.
apiVersion: v1
kind: Namespace
metadata:
  name: adopted
  labels:
    kubernetes.io/metadata.name: adopted
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: apps
  labels:
    kubernetes.io/metadata.name: apps
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: edge
  labels:
    kubernetes.io/metadata.name: edge
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: fed
  labels:
    kubernetes.io/metadata.name: fed
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: games
  labels:
    kubernetes.io/metadata.name: games
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: handed-over
  labels:
    kubernetes.io/metadata.name: handed-over
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: in-place
  labels:
    kubernetes.io/metadata.name: in-place
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: istio-system
  labels:
    kubernetes.io/metadata.name: istio-system
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: limited
  labels:
    kube-usher.io/private: 'true'
    kubernetes.io/metadata.name: limited
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/allow-at-most: office, vpn
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: lists
  labels:
    kubernetes.io/metadata.name: lists
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: mesh
  labels:
    istio-injection: enabled
    kubernetes.io/metadata.name: mesh
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: pending
  labels:
    kubernetes.io/metadata.name: pending
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: private
  labels:
    kube-usher.io/private: 'true'
    kubernetes.io/metadata.name: private
  annotations:
    kube-usher.io/allow: office
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: reports
  labels:
    kubernetes.io/metadata.name: reports
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: routes
  labels:
    kubernetes.io/metadata.name: routes
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: storage
  labels:
    kubernetes.io/metadata.name: storage
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  name: ways-in
  labels:
    kubernetes.io/metadata.name: ways-in
spec:
  finalizers:
    - kubernetes
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dmz-controller
  namespace: kube-usher
data:
  _revoked: 203.0.113.11
  office: 198.51.100.0/25
  office6: 2001:db8:1::/48
  vpn: '203.0.113.8-203.0.113.11 # the old concentrator'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dmz-controller
  namespace: lists
data:
  partner: 192.0.2.128/28
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: alb
spec:
  controller: ingress.k8s.aws/alb
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: apisix
spec:
  controller: apisix.apache.org/apisix-ingress-controller
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: haproxy-ingress
spec:
  controller: haproxy-ingress.github.io/controller
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: haproxytech
spec:
  controller: haproxy.org/ingress-controller/haproxy
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: nginx
spec:
  controller: k8s.io/ingress-nginx
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: own
  annotations:
    kube-usher.io/dialect: legacy
spec:
  controller: example.com/own
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: traefik
spec:
  controller: traefik.io/ingress-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: envoy
spec:
  controllerName: gateway.envoyproxy.io/gatewayclass-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: istio
spec:
  controllerName: istio.io/gateway-controller
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: traefik
spec:
  controllerName: traefik.io/gateway-controller
---
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: failing
spec:
  interval: 5s
  minPrefixLength:
    ipv4: 8
    ipv6: 16
  url: https://FEED-SERVER/failing
status:
  addresses:
    - 192.0.2.208/30
  conditions:
    - message: the server answered 503 Service Unavailable. The last good list stays
      observedGeneration: 1
      reason: FeedFailed
      status: 'False'
      type: Ready
  count: 1
  observedGeneration: 1
---
apiVersion: kube-usher.io/v1alpha1
kind: AddressFeed
metadata:
  name: hooks
spec:
  interval: 1h
  minPrefixLength:
    ipv4: 8
    ipv6: 16
  select:
    - $.hooks[*]
  url: https://FEED-SERVER/hooks
status:
  addresses:
    - 192.0.2.200/30
  conditions:
    - message: the list is current
      observedGeneration: 1
      reason: Fetched
      status: 'True'
      type: Ready
  count: 1
  observedGeneration: 1
---
apiVersion: appconfigmgr.cft.dev/v1alpha1
kind: AppEnvConfigTemplateV2
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/ingress-class: nginx
  name: shop
  namespace: apps
spec:
  ingress:
    tls:
      certSecrets:
        - shop-tls
  services:
    - deploymentApp: storefront
      deploymentPort: 8080
      ingress:
        host: shop.example.com
      name: web
      servicePort: 80
    - allowedClients:
        - name: storefront
        - name: finance/invoices
      deploymentApp: orders
      deploymentPort: 9000
      name: orders
      servicePort: 80
status:
  conditions:
    - message: all objects are stored
      observedGeneration: 1
      reason: Reconciled
      status: 'True'
      type: Ready
  observedGeneration: 1
---
apiVersion: appconfigmgr.cft.dev/v1alpha1
kind: AppEnvConfigTemplateV2
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/ingress-class: nginx
  name: shop
  namespace: mesh
spec:
  ingress:
    tls:
      certSecrets:
        - shop-tls
  services:
    - deploymentApp: storefront
      deploymentPort: 8080
      ingress:
        host: shop.example.com
      name: web
      servicePort: 80
    - allowedClients:
        - name: storefront
        - name: finance/invoices
      deploymentApp: orders
      deploymentPort: 9000
      name: orders
      servicePort: 80
status:
  conditions:
    - message: AppEnvConfigTemplateV2 apps/shop has the ingress route for "/" on "shop.example.com"; change the host or path of spec.services["web"].ingress
      observedGeneration: 1
      reason: RouteConflict
      status: 'False'
      type: Ready
  observedGeneration: 1
---
apiVersion: agones.dev/v1
kind: GameServer
metadata:
  annotations:
    kube-usher.io/url: /game/m3
  labels:
    kube-usher.io/route-ready: m3
    synth: m3
  name: lobby
  namespace: games
spec:
  immutableReplicas: 1
  template:
    spec:
      containers:
        - image: server
          name: server
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: envoy
  namespace: edge
spec:
  allowedListeners:
    namespaces:
      from: All
  gatewayClassName: envoy
  listeners:
    - allowedRoutes:
        namespaces:
          from: All
      name: web
      port: 80
      protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: istio
  namespace: edge
spec:
  allowedListeners:
    namespaces:
      from: All
  gatewayClassName: istio
  listeners:
    - allowedRoutes:
        namespaces:
          from: All
      name: web
      port: 80
      protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: traefik
  namespace: edge
spec:
  allowedListeners:
    namespaces:
      from: All
  gatewayClassName: traefik
  listeners:
    - allowedRoutes:
        namespaces:
          from: All
      name: web
      port: 80
      protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: traefik
  namespace: lists
spec:
  gatewayClassName: traefik
  listeners:
    - allowedRoutes:
        namespaces:
          from: Same
      name: web
      port: 80
      protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: traefik
  namespace: routes
spec:
  gatewayClassName: traefik
  listeners:
    - allowedRoutes:
        namespaces:
          from: Same
      name: web
      port: 80
      protocol: HTTP
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata:
  name: public
  namespace: edge
spec:
  selector:
    istio: ingressgateway
  servers:
    - hosts:
        - '*'
      port:
        name: port-80
        number: 80
        protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata:
  name: more
  namespace: ways-in
spec:
  listeners:
    - allowedRoutes:
        namespaces:
          from: All
      name: extra
      port: 80
      protocol: HTTP
  parentRef:
    group: gateway.networking.k8s.io
    kind: Gateway
    name: envoy
    namespace: edge
---
apiVersion: v1
kind: Pod
metadata:
  name: arena
  namespace: games
  labels:
    kube-usher.io/expose: 'true'
    kube-usher.io/route-ready: arena
    synth: arena
  annotations:
    kube-usher.io/host: '{id}.play.test'
    kube-usher.io/ingress-class: nginx
    kube-usher.io/public-url: http://arena.play.test/game/arena
    kube-usher.io/route: ingress
    kube-usher.io/url: arena.play.test/game/arena
spec:
  containers:
    - name: server
      image: server
      ports:
        - containerPort: 7654
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
  priority: 0
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: Pod
metadata:
  name: lobby
  namespace: games
  labels:
    agones.dev/gameserver: lobby
    kube-usher.io/route-ready: m3
    synth: m3
  annotations:
    agones.dev/container: server
    kube-usher.io/own-id: waiting
    kube-usher.io/url: /game/m3
  ownerReferences:
    - apiVersion: agones.dev/v1
      kind: GameServer
      name: lobby
      controller: true
spec:
  containers:
    - name: agones-gameserver-sidecar
      image: sidecar
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
    - name: metrics
      image: metrics
      ports:
        - containerPort: 9090
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
    - name: server
      image: server
      ports:
        - containerPort: 7000
          protocol: UDP
        - containerPort: 7654
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
  priority: 0
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: Pod
metadata:
  name: match
  namespace: games
  labels:
    kube-usher.io/route-ready: m1
    synth: m1
  annotations:
    kube-usher.io/url: /game/m1
spec:
  containers:
    - name: server
      image: server
      ports:
        - containerPort: 7654
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
  priority: 0
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: Pod
metadata:
  name: twin-a
  namespace: games
  labels:
    kube-usher.io/route-ready: m2
    synth: m2
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/host: play.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/public-url: http://play.test/game/m2
    kube-usher.io/route: ingress
    kube-usher.io/url: play.test/game/m2
spec:
  containers:
    - name: server
      image: server
      ports:
        - containerPort: 7654
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
  priority: 0
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: Pod
metadata:
  name: twin-b
  namespace: games
  labels:
    kube-usher.io/route-ready: m2
    synth: m2
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/host: play.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/public-url: http://play.test/game/m2
    kube-usher.io/route: ingress
    kube-usher.io/url: play.test/game/m2
spec:
  containers:
    - name: server
      image: server
      ports:
        - containerPort: 7654
          protocol: TCP
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      imagePullPolicy: Always
  restartPolicy: Always
  terminationGracePeriodSeconds: 30
  dnsPolicy: ClusterFirst
  securityContext: {}
  schedulerName: default-scheduler
  tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
  priority: 0
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
---
apiVersion: v1
kind: Service
metadata:
  name: balancer
  namespace: adopted
  annotations:
    kube-usher.io/adopted: 'true'
    kube-usher.io/allow: 192.0.2.61/32
    kube-usher.io/managed-keys: spec.loadBalancerSourceRanges
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: LoadBalancer
  sessionAffinity: None
  loadBalancerSourceRanges:
    - 192.0.2.61/32
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: shop-orders
  namespace: apps
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  ports:
    - name: http-default
      protocol: TCP
      port: 80
      targetPort: 9000
  selector:
    app: orders
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: shop-web
  namespace: apps
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  ports:
    - name: http-default
      protocol: TCP
      port: 80
      targetPort: 8080
  selector:
    app: storefront
  type: NodePort
  sessionAffinity: None
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: kubernetes-vip
  namespace: default
spec:
  ports:
    - name: k8s-api
      protocol: TCP
      port: 6443
      targetPort: 6443
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: game-arena
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
    synth: arena
  annotations:
    kube-usher.io/generated-keys: kube-usher.io/host,kube-usher.io/ingress-class,kube-usher.io/path,kube-usher.io/route,kube-usher.io/strip-prefix
    kube-usher.io/host: arena.play.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/path: /game/arena
    kube-usher.io/route: ingress
    kube-usher.io/source: Pod/synth=arena
    kube-usher.io/strip-prefix: 'false'
  ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: arena
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 7654
  selector:
    synth: arena
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: game-m1
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
    synth: m1
  annotations:
    getambassador.io/config: |
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: game-mapping-m1
      hostname: "*"
      prefix: /game/m1/
      rewrite: /
      service: game-m1.games:80
      allow_upgrade:
        - websocket
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: game-mapping-m1-7a169809d2
      hostname: "*"
      prefix: /game/m1
      prefix_exact: true
      rewrite: /
      service: game-m1.games:80
      allow_upgrade:
        - websocket
    kube-usher.io/claim: '{"kind":"emissary","gateways":[""],"hosts":[],"path":"/game/m1"}'
    kube-usher.io/generated-keys: kube-usher.io/path,kube-usher.io/route,kube-usher.io/strip-prefix
    kube-usher.io/path: /game/m1
    kube-usher.io/route: emissary
    kube-usher.io/source: Pod/synth=m1
    kube-usher.io/strip-prefix: 'true'
  ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: match
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 7654
  selector:
    synth: m1
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: game-m2
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
    synth: m2
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/host,kube-usher.io/ingress-class,kube-usher.io/path,kube-usher.io/route,kube-usher.io/strip-prefix
    kube-usher.io/host: play.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/path: /game/m2
    kube-usher.io/route: ingress
    kube-usher.io/source: Pod/synth=m2
    kube-usher.io/strip-prefix: 'false'
  ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: twin-a
    - apiVersion: v1
      kind: Pod
      name: twin-b
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 7654
  selector:
    synth: m2
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: game-m3
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
    synth: m3
  annotations:
    getambassador.io/config: |
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: game-mapping-m3
      hostname: "*"
      prefix: /game/m3/
      rewrite: /
      service: game-m3.games:80
      allow_upgrade:
        - websocket
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: game-mapping-m3-9d43151b9b
      hostname: "*"
      prefix: /game/m3
      prefix_exact: true
      rewrite: /
      service: game-m3.games:80
      allow_upgrade:
        - websocket
    kube-usher.io/claim: '{"kind":"emissary","gateways":[""],"hosts":[],"path":"/game/m3"}'
    kube-usher.io/generated-keys: kube-usher.io/path,kube-usher.io/route,kube-usher.io/strip-prefix
    kube-usher.io/path: /game/m3
    kube-usher.io/route: emissary
    kube-usher.io/source: Pod/synth=m3
    kube-usher.io/strip-prefix: 'true'
  ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: lobby
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 7654
  selector:
    synth: m3
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: balancer
  namespace: handed-over
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: LoadBalancer
  sessionAffinity: None
  loadBalancerSourceRanges:
    - 192.0.2.61/32
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: dual
  namespace: lists
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: spec.loadBalancerSourceRanges
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: LoadBalancer
  sessionAffinity: None
  loadBalancerSourceRanges:
    - 198.51.100.0/25
    - 2001:db8:1::/48
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
    - IPv6
  ipFamilyPolicy: RequireDualStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: ipv4
  namespace: lists
  annotations:
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: spec.loadBalancerSourceRanges
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: LoadBalancer
  sessionAffinity: None
  loadBalancerSourceRanges:
    - 198.51.100.0/25
    - 203.0.113.8/31
    - 203.0.113.10/32
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: shop-orders
  namespace: mesh
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/gateway: mesh
    kube-usher.io/generated-keys: kube-usher.io/gateway,kube-usher.io/route
    kube-usher.io/route: istio
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  ports:
    - name: http-default
      protocol: TCP
      port: 80
      targetPort: 9000
  selector:
    app: orders
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: shop-web
  namespace: mesh
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/gateway: mesh
    kube-usher.io/generated-keys: kube-usher.io/gateway,kube-usher.io/route
    kube-usher.io/route: istio
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  ports:
    - name: http-default
      protocol: TCP
      port: 80
      targetPort: 8080
  selector:
    app: storefront
  type: NodePort
  sessionAffinity: None
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: balancer
  namespace: private
  annotations:
    kube-usher.io/managed-keys: spec.loadBalancerSourceRanges
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: LoadBalancer
  sessionAffinity: None
  loadBalancerSourceRanges:
    - 198.51.100.0/25
  externalTrafficPolicy: Cluster
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: routed
  namespace: private
  annotations:
    kube-usher.io/host: private.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/route: ingress
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: copy
  namespace: reports
  annotations:
    endpoint-copier/default-service-name: database
    endpoint-copier/default-service-namespace: storage
    endpoint-copier/enabled: 'true'
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: a-older
  namespace: routes
  annotations:
    kube-usher.io/claim: '{"waitsFor":"routes/holder"}'
    kube-usher.io/host: contested.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/route: ingress
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: emissary
  namespace: routes
  annotations:
    getambassador.io/config: |
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: emissary-17393d4d8b
      hostname: docs.test
      prefix: /docs/
      rewrite: ""
      service: emissary.routes:80
      allow_upgrade:
        - websocket
      ---
      # Managed by kube-usher
      apiVersion: getambassador.io/v3alpha1
      kind: Mapping
      name: emissary-17393d4d8b-a2baae1630
      hostname: docs.test
      prefix: /docs
      prefix_exact: true
      rewrite: ""
      service: emissary.routes:80
      allow_upgrade:
        - websocket
    kube-usher.io/claim: '{"kind":"emissary","gateways":[""],"hosts":["docs.test"],"path":"/docs"}'
    kube-usher.io/host: docs.test
    kube-usher.io/path: /docs
    kube-usher.io/route: emissary
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: holder
  namespace: routes
  annotations:
    kube-usher.io/host: contested.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/route: ingress
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: httproute
  namespace: routes
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/gateway: traefik
    kube-usher.io/host: cart.test
    kube-usher.io/path: /cart
    kube-usher.io/route: httproute
    kube-usher.io/strip-prefix: 'true'
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: ingress
  namespace: routes
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/host: www.test
    kube-usher.io/ingress-class: nginx
    kube-usher.io/path: /shop
    kube-usher.io/route: ingress
    kube-usher.io/route-annotations: '{"cert-manager.io/cluster-issuer":"acme"}'
    kube-usher.io/tls-secret: www-tls
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: istio
  namespace: routes
  annotations:
    kube-usher.io/gateway: infra/edge
    kube-usher.io/host: search.test
    kube-usher.io/path: /search
    kube-usher.io/route: istio
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: mesh
  namespace: routes
  annotations:
    kube-usher.io/route: istio
    kube-usher.io/split: istio=90, emissary=10
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: database
  namespace: storage
  annotations:
    kube-usher.io/copy-to: reports
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: generated-httproute
  namespace: ways-in
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/gateway: edge/envoy
    kube-usher.io/host: generated-httproute.example.com
    kube-usher.io/route: httproute
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: v1
kind: Service
metadata:
  name: generated-istio
  namespace: ways-in
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/gateway: edge/public
    kube-usher.io/host: generated-istio.example.com
    kube-usher.io/route: istio
spec:
  ports:
    - name: http
      protocol: TCP
      port: 80
      targetPort: 8080
  type: ClusterIP
  sessionAffinity: None
  ipFamilies:
    - IPv4
  ipFamilyPolicy: SingleStack
  internalTrafficPolicy: Cluster
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: nginx
  namespace: adopted
  annotations:
    kube-usher.io/adopted: 'true'
    kube-usher.io/allow: 192.0.2.61/32
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.61/32
spec:
  ingressClassName: nginx
  rules:
    - host: nginx.adopted.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: traefik
  namespace: adopted
  annotations:
    kube-usher.io/adopted: 'true'
    kube-usher.io/allow: 192.0.2.61/32
    kube-usher.io/managed-keys: traefik.ingress.kubernetes.io/router.middlewares
    traefik.ingress.kubernetes.io/router.middlewares: adopted-usher-allow-traefik-218089e644@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: traefik.adopted.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: apps
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/claim: '{"kind":"ingress","from":"spec.rules"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  ingressClassName: nginx
  tls:
    - secretName: shop-tls
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop-web
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hooks
  namespace: fed
  annotations:
    kube-usher.io/allow: hooks, failing
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.200/30,192.0.2.208/30
spec:
  ingressClassName: nginx
  rules:
    - host: hooks.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: game-arena
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/claim: '{"kind":"ingress","gateways":["nginx"],"hosts":["arena.play.test"],"path":"/game/arena"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/game-arena
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: game-arena
      controller: true
spec:
  ingressClassName: nginx
  rules:
    - host: arena.play.test
      http:
        paths:
          - path: /game/arena/
            pathType: Prefix
            backend:
              service:
                name: game-arena
                port:
                  number: 80
          - path: /game/arena
            pathType: Exact
            backend:
              service:
                name: game-arena
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: game-m2
  namespace: games
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/claim: '{"kind":"ingress","gateways":["nginx"],"hosts":["play.test"],"path":"/game/m2"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    kube-usher.io/source: Service/game-m2
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: game-m2
      controller: true
spec:
  ingressClassName: nginx
  rules:
    - host: play.test
      http:
        paths:
          - path: /game/m2/
            pathType: Prefix
            backend:
              service:
                name: game-m2
                port:
                  number: 80
          - path: /game/m2
            pathType: Exact
            backend:
              service:
                name: game-m2
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: nginx
  namespace: handed-over
  annotations:
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.61/32
spec:
  ingressClassName: nginx
  rules:
    - host: nginx.handed-over.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: traefik
  namespace: handed-over
  annotations:
    traefik.ingress.kubernetes.io/router.middlewares: handed-over-usher-allow-traefik-f90accf9bf@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: traefik.handed-over.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: cut
  namespace: limited
  annotations:
    kube-usher.io/allow: vpn, 192.0.2.44
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 203.0.113.8/31,203.0.113.10/32
spec:
  ingressClassName: nginx
  rules:
    - host: cut.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: alb
  namespace: lists
  annotations:
    alb.ingress.kubernetes.io/inbound-cidrs: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: alb.ingress.kubernetes.io/inbound-cidrs
spec:
  ingressClassName: alb
  rules:
    - host: alb.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: apisix
  namespace: lists
  annotations:
    k8s.apisix.apache.org/allowlist-source-range: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: k8s.apisix.apache.org/allowlist-source-range
spec:
  ingressClassName: apisix
  rules:
    - host: apisix.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: both-keys
  namespace: lists
  annotations:
    kube-usher.io/adopted: 'true'
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/allowlist-source-range,nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/allowlist-source-range: 198.51.100.0/25
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
spec:
  ingressClassName: nginx
  rules:
    - host: both-keys.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: by-hand
  namespace: lists
  annotations:
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.1/32
spec:
  ingressClassName: nginx
  rules:
    - host: by-hand.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: chain
  namespace: lists
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: traefik.ingress.kubernetes.io/router.middlewares
    traefik.ingress.kubernetes.io/router.middlewares: lists-usher-allow-chain-da61965096@kubernetescrd,lists-own@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: chain.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: closed
  namespace: lists
  annotations:
    kube-usher.io/allow: unheard-of
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.0/32
spec:
  ingressClassName: nginx
  rules:
    - host: closed.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dmz
  namespace: lists
  annotations:
    armesto.net/dmz-controller-managed-cidr: 198.51.100.0/25,192.0.2.128/28
    armesto.net/ingress-providers: office,partner
    ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,192.0.2.128/28,192.0.2.77/32
    kube-usher.io/managed-keys: ingress.kubernetes.io/whitelist-source-range,nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,192.0.2.128/28
spec:
  ingressClassName: nginx
  rules:
    - host: dmz.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dmz-early
  namespace: lists
  annotations:
    armesto.net/ingress: office
    dmz-controller: 198.51.100.0/25
    ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,192.0.2.77/32
    kube-usher.io/managed-keys: ingress.kubernetes.io/whitelist-source-range,nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
spec:
  ingressClassName: nginx
  rules:
    - host: dmz-early.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: haproxy-ingress
  namespace: lists
  annotations:
    haproxy-ingress.github.io/allowlist-source-range: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: haproxy-ingress.github.io/allowlist-source-range
spec:
  ingressClassName: haproxy-ingress
  rules:
    - host: haproxy-ingress.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: haproxytech
  namespace: lists
  annotations:
    haproxy.org/allow-list: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: haproxy.org/allow-list
spec:
  ingressClassName: haproxytech
  rules:
    - host: haproxytech.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: mixed
  namespace: lists
  annotations:
    kube-usher.io/allow: office, office6, partner, 192.0.2.44
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,2001:db8:1::/48,192.0.2.128/28,192.0.2.44/32
spec:
  ingressClassName: nginx
  rules:
    - host: mixed.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: nginx
  namespace: lists
  annotations:
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
spec:
  ingressClassName: nginx
  rules:
    - host: nginx.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: own
  namespace: lists
  annotations:
    ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25,203.0.113.8/31,203.0.113.10/32
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: ingress.kubernetes.io/whitelist-source-range
spec:
  ingressClassName: own
  rules:
    - host: own.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: public
  namespace: lists
spec:
  ingressClassName: nginx
  rules:
    - host: public.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: traefik
  namespace: lists
  annotations:
    kube-usher.io/allow: office, vpn
    kube-usher.io/managed-keys: traefik.ingress.kubernetes.io/router.middlewares
    traefik.ingress.kubernetes.io/router.middlewares: lists-usher-allow-traefik-082a862965@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: traefik.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: edited-traefik
  namespace: pending
  annotations:
    kube-usher.io/allow: 192.0.2.10/32, 192.0.2.20/32
    kube-usher.io/managed-keys: traefik.ingress.kubernetes.io/router.middlewares
    traefik.ingress.kubernetes.io/router.middlewares: pending-usher-allow-edited-traefik-fa3236626a@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: edited-traefik.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: nginx
  namespace: private
  annotations:
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
spec:
  ingressClassName: nginx
  rules:
    - host: nginx.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: own-request
  namespace: private
  annotations:
    kube-usher.io/allow: vpn
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    nginx.ingress.kubernetes.io/whitelist-source-range: 203.0.113.8/31,203.0.113.10/32
spec:
  ingressClassName: nginx
  rules:
    - host: own-request.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: routed
  namespace: private
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/claim: '{"kind":"ingress","gateways":["nginx"],"hosts":["private.test"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    kube-usher.io/source: Service/routed
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: routed
      controller: true
spec:
  ingressClassName: nginx
  rules:
    - host: private.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: routed
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: traefik
  namespace: private
  annotations:
    kube-usher.io/managed-keys: traefik.ingress.kubernetes.io/router.middlewares
    traefik.ingress.kubernetes.io/router.middlewares: private-usher-allow-traefik-3bffa88b0d@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: traefik.default.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  name: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: holder
  namespace: routes
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/claim: '{"kind":"ingress","gateways":["nginx"],"hosts":["contested.test"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/holder
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: holder
      controller: true
spec:
  ingressClassName: nginx
  rules:
    - host: contested.test
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: holder
                port:
                  number: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ingress
  namespace: routes
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    cert-manager.io/cluster-issuer: acme
    kube-usher.io/allow: office
    kube-usher.io/claim: '{"kind":"ingress","gateways":["nginx"],"hosts":["www.test"],"path":"/shop"}'
    kube-usher.io/generated-keys: cert-manager.io/cluster-issuer,kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
    kube-usher.io/source: Service/ingress
    nginx.ingress.kubernetes.io/whitelist-source-range: 198.51.100.0/25
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: ingress
      controller: true
spec:
  ingressClassName: nginx
  tls:
    - hosts:
        - www.test
      secretName: www-tls
  rules:
    - host: www.test
      http:
        paths:
          - path: /shop/
            pathType: Prefix
            backend:
              service:
                name: ingress
                port:
                  number: 80
          - path: /shop
            pathType: Exact
            backend:
              service:
                name: ingress
                port:
                  number: 80
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: login
  namespace: in-place
spec:
  hostnames:
    - login.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
  name: limited-envoy
  namespace: limited
spec:
  hostnames:
    - limited-envoy.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.rules.filters
  name: wiki
  namespace: lists
spec:
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: traefik
  rules:
    - backendRefs:
        - group: ''
          kind: Service
          name: wiki
          port: 80
          weight: 1
      filters:
        - extensionRef:
            group: traefik.io
            kind: Middleware
            name: usher-allow-wiki-064be688ad
          type: ExtensionRef
        - extensionRef:
            group: traefik.io
            kind: Middleware
            name: own
          type: ExtensionRef
      matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: 192.0.2.10/32, 192.0.2.20/32
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
  name: edited-envoy
  namespace: pending
spec:
  hostnames:
    - edited-envoy.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: 192.0.2.10/32, 192.0.2.20/32
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
  name: edited-istio
  namespace: pending
spec:
  hostnames:
    - edited-istio.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/claim: '{"kind":"httproute","gateways":["routes/traefik"],"hosts":["cart.test"],"path":"/cart"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: spec.rules.filters
    kube-usher.io/source: Service/httproute
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: httproute
  namespace: routes
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: httproute
spec:
  hostnames:
    - cart.test
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: traefik
  rules:
    - backendRefs:
        - group: ''
          kind: Service
          name: httproute
          port: 80
          weight: 100
      filters:
        - extensionRef:
            group: traefik.io
            kind: Middleware
            name: usher-allow-httproute-1047f1bbda
          type: ExtensionRef
        - type: URLRewrite
          urlRewrite:
            path:
              replacePrefixMatch: /
              type: ReplacePrefixMatch
      matches:
        - path:
            type: PathPrefix
            value: /cart
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
  name: envoy-http
  namespace: ways-in
spec:
  hostnames:
    - envoy-http.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
  name: envoy-listeners
  namespace: ways-in
spec:
  hostnames:
    - envoy-listeners.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: ListenerSet
      name: more
      namespace: ways-in
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/claim: '{"kind":"httproute","gateways":["edge/envoy"],"hosts":["generated-httproute.example.com"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
    kube-usher.io/source: Service/generated-httproute
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: generated-httproute
  namespace: ways-in
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: generated-httproute
spec:
  hostnames:
    - generated-httproute.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
  rules:
    - backendRefs:
        - group: ''
          kind: Service
          name: generated-httproute
          port: 80
          weight: 100
      matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
  name: istio-http
  namespace: ways-in
spec:
  hostnames:
    - istio-http.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
      namespace: edge
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: gateway.envoyproxy.io/SecurityPolicy
  name: envoy-grpc
  namespace: ways-in
spec:
  hostnames:
    - envoy-grpc.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: envoy
      namespace: edge
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
  name: istio-grpc
  namespace: ways-in
spec:
  hostnames:
    - istio-grpc.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
      namespace: edge
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: spec.rules.filters
  name: traefik-grpc
  namespace: ways-in
spec:
  hostnames:
    - traefik-grpc.example.com
  parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: traefik
      namespace: edge
  rules:
    - backendRefs:
        - group: ''
          kind: Service
          name: web
          port: 80
          weight: 1
      filters:
        - extensionRef:
            group: traefik.io
            kind: Middleware
            name: usher-allow-traefik-grpc-2f2a259254
          type: ExtensionRef
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
  name: limited-istio
  namespace: limited
spec:
  gateways:
    - edge/public
  hosts:
    - limited-istio.example.com
  http:
    - route:
        - destination:
            host: web
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/claim: '{"kind":"istio","gateways":["mesh"],"hosts":["shop-orders.mesh.svc.cluster.local"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/shop-orders
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: shop-orders
  namespace: mesh
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: shop-orders
spec:
  gateways:
    - mesh
  hosts:
    - shop-orders.mesh.svc.cluster.local
  http:
    - match:
        - port: 80
          uri:
            prefix: /
      route:
        - destination:
            host: shop-orders.mesh.svc.cluster.local
            port:
              number: 80
          weight: 100
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/claim: '{"kind":"istio","gateways":["mesh"],"hosts":["shop-web.mesh.svc.cluster.local"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/shop-web
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: shop-web
  namespace: mesh
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: shop-web
spec:
  gateways:
    - mesh
  hosts:
    - shop-web.mesh.svc.cluster.local
  http:
    - match:
        - port: 80
          uri:
            prefix: /
      route:
        - destination:
            host: shop-web.mesh.svc.cluster.local
            port:
              number: 80
          weight: 100
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/claim: '{"kind":"istio","gateways":["infra/edge"],"hosts":["search.test"],"path":"/search"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: istio
  namespace: routes
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: istio
spec:
  gateways:
    - infra/edge
  hosts:
    - search.test
  http:
    - match:
        - uri:
            exact: /search
        - uri:
            prefix: /search/
      route:
        - destination:
            host: istio.routes.svc.cluster.local
            port:
              number: 80
          weight: 100
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/claim: '{"kind":"istio","gateways":["mesh"],"hosts":["mesh.routes.svc.cluster.local"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/claim
    kube-usher.io/source: Service/mesh
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: mesh
  namespace: routes
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: mesh
spec:
  gateways:
    - mesh
  hosts:
    - mesh.routes.svc.cluster.local
  http:
    - match:
        - port: 80
          uri:
            prefix: /
      route:
        - destination:
            host: istio.routes.svc.cluster.local
            port:
              number: 80
          weight: 90
        - destination:
            host: emissary.routes.svc.cluster.local
            port:
              number: 80
          weight: 10
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/claim: '{"kind":"istio","gateways":["edge/public"],"hosts":["generated-istio.example.com"],"path":"/"}'
    kube-usher.io/generated-keys: kube-usher.io/allow,kube-usher.io/claim
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
    kube-usher.io/source: Service/generated-istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: generated-istio
  namespace: ways-in
  ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Service
      name: generated-istio
spec:
  gateways:
    - edge/public
  hosts:
    - generated-istio.example.com
  http:
    - match:
        - uri:
            prefix: /
      route:
        - destination:
            host: generated-istio.ways-in.svc.cluster.local
            port:
              number: 80
          weight: 100
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: security.istio.io/AuthorizationPolicy
  name: istio-virtual
  namespace: ways-in
spec:
  gateways:
    - edge/public
  hosts:
    - istio-virtual.example.com
  http:
    - route:
        - destination:
            host: web
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  annotations:
    kube-usher.io/managed-keys: spec.routes.middlewares
  name: web
  namespace: limited
spec:
  routes:
    - kind: Rule
      match: Host(`limited.test`) && PathPrefix(`/`)
      middlewares:
        - name: usher-allow-web-3edf61ff83
      services:
        - name: web
          port: http
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: spec.routes.middlewares
  name: web
  namespace: ways-in
spec:
  routes:
    - kind: Rule
      match: Host(`route.test`) && PathPrefix(`/`)
      middlewares:
        - name: usher-allow-web-24d663dd5f
      services:
        - name: web
          port: http
    - kind: Rule
      match: Host(`route.test`) && PathPrefix(`/admin`)
      middlewares:
        - name: usher-allow-web-24d663dd5f
      services:
        - name: web
          port: http
---
apiVersion: traefik.io/v1alpha1
kind: IngressRouteTCP
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: spec.routes.middlewares
  name: web
  namespace: ways-in
spec:
  routes:
    - match: HostSNI(`tcp.test`)
      middlewares:
        - name: usher-allow-web-f6840ef821
      services:
        - name: web
          port: http
  tls:
    passthrough: true
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  name: included
  namespace: ways-in
spec:
  routes:
    - services:
        - name: web
          port: 80
---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata:
  annotations:
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: spec.virtualhost.ipAllowPolicy
  name: web
  namespace: ways-in
spec:
  includes:
    - name: included
      namespace: ways-in
  routes:
    - services:
        - name: web
          port: 80
  virtualhost:
    fqdn: proxy.test
    ipAllowPolicy:
      - cidr: 198.51.100.0/25
        source: Remote
      - cidr: 2001:db8:1::/48
        source: Remote
---
apiVersion: route.openshift.io/v1
kind: Route
metadata:
  annotations:
    haproxy.router.openshift.io/ip_allowlist: 198.51.100.0/25 2001:db8:1::/48
    haproxy.router.openshift.io/ip_whitelist: 198.51.100.0/25 2001:db8:1::/48
    kube-usher.io/allow: office, office6
    kube-usher.io/managed-keys: haproxy.router.openshift.io/ip_allowlist,haproxy.router.openshift.io/ip_whitelist
  name: web
  namespace: ways-in
spec:
  host: openshift.test
  to:
    kind: Service
    name: web
    weight: 100
  wildcardPolicy: None
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: shop-service--orders
  namespace: apps
  labels:
    app.kubernetes.io/managed-by: kube-usher
  annotations:
    kube-usher.io/source: AppEnvConfigTemplateV2/shop
  ownerReferences:
    - apiVersion: appconfigmgr.cft.dev/v1alpha1
      kind: AppEnvConfigTemplateV2
      name: shop
      controller: true
spec:
  podSelector:
    matchLabels:
      app: orders
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app: storefront
        - podSelector:
            matchLabels:
              app: invoices
          namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: finance
  policyTypes:
    - Ingress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
  namespace: in-place
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.ingress.from
spec:
  podSelector: {}
  ingress:
    - from:
        - ipBlock:
            cidr: 198.51.100.0/25
  policyTypes:
    - Ingress
---
apiVersion: configuration.konghq.com/v1
kind: KongPlugin
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: config.allow
  name: web
  namespace: in-place
config:
  allow:
    - 198.51.100.0/25
plugin: ip-restriction
---
apiVersion: k8s.nginx.org/v1
kind: Policy
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.accessControl.allow
  name: web
  namespace: in-place
spec:
  accessControl:
    allow:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: staff
  namespace: adopted
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.60/32
      - 192.0.2.61/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: Ingress/traefik
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-traefik-218089e644
  namespace: adopted
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: traefik
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.61/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: staff
  namespace: handed-over
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.60/32
      - 192.0.2.61/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: usher-allow-traefik-f90accf9bf
  namespace: handed-over
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: traefik
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.61/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.ipAllowList.sourceRange
  name: web
  namespace: in-place
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: IngressRoute/web
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-web-3edf61ff83
  namespace: limited
  ownerReferences:
    - apiVersion: traefik.io/v1alpha1
      controller: true
      kind: IngressRoute
      name: web
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: Ingress/chain
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-chain-da61965096
  namespace: lists
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: chain
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: Ingress/traefik
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-traefik-082a862965
  namespace: lists
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: traefik
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
      - 203.0.113.8/31
      - 203.0.113.10/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/wiki
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-wiki-064be688ad
  namespace: lists
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: wiki
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:53.992Z","resourceVersion":"626"}'
    kube-usher.io/source: Ingress/edited-traefik
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-edited-traefik-fa3236626a
  namespace: pending
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: edited-traefik
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.10/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:54.161Z"}'
    kube-usher.io/source: Ingress/never-traefik
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-never-traefik-525a125595
  namespace: pending
spec:
  ipAllowList:
    sourceRange:
      - 192.0.2.10/32
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: Ingress/traefik
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-traefik-3bffa88b0d
  namespace: private
  ownerReferences:
    - apiVersion: networking.k8s.io/v1
      controller: true
      kind: Ingress
      name: traefik
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/httproute
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-httproute-1047f1bbda
  namespace: routes
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: httproute
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: GRPCRoute/traefik-grpc
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-traefik-grpc-2f2a259254
  namespace: ways-in
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: GRPCRoute
      name: traefik-grpc
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
      - 2001:db8:1::/48
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  annotations:
    kube-usher.io/source: IngressRoute/web
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-web-24d663dd5f
  namespace: ways-in
  ownerReferences:
    - apiVersion: traefik.io/v1alpha1
      controller: true
      kind: IngressRoute
      name: web
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
      - 2001:db8:1::/48
---
apiVersion: traefik.io/v1alpha1
kind: MiddlewareTCP
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.ipAllowList.sourceRange
  name: web
  namespace: in-place
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
---
apiVersion: traefik.io/v1alpha1
kind: MiddlewareTCP
metadata:
  annotations:
    kube-usher.io/source: IngressRouteTCP/web
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-web-f6840ef821
  namespace: ways-in
  ownerReferences:
    - apiVersion: traefik.io/v1alpha1
      controller: true
      kind: IngressRouteTCP
      name: web
spec:
  ipAllowList:
    sourceRange:
      - 198.51.100.0/25
      - 2001:db8:1::/48
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.authorization.rules.principal.clientCIDRs
  name: mine
  namespace: in-place
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
  basicAuth:
    users:
      group: ''
      kind: Secret
      name: users
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: login
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/limited-envoy
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-limited-envoy-ff042ff5c4
  namespace: limited
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: limited-envoy
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: limited-envoy
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:54.038Z","resourceVersion":"628"}'
    kube-usher.io/source: HTTPRoute/edited-envoy
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-edited-envoy-05c0098c74
  namespace: pending
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: edited-envoy
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 192.0.2.10/32
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: edited-envoy
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:54.217Z"}'
    kube-usher.io/source: HTTPRoute/never-envoy
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-never-envoy-e3e8830d08
  namespace: pending
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 192.0.2.10/32
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: never-envoy
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/source: GRPCRoute/envoy-grpc
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-envoy-grpc-4f169e2956
  namespace: ways-in
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: GRPCRoute
      name: envoy-grpc
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
            - 2001:db8:1::/48
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: GRPCRoute
      name: envoy-grpc
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/envoy-http
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-envoy-http-08436fe993
  namespace: ways-in
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: envoy-http
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
            - 2001:db8:1::/48
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: envoy-http
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/envoy-listeners
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-envoy-listeners-7c7a9b305a
  namespace: ways-in
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: envoy-listeners
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
            - 2001:db8:1::/48
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: envoy-listeners
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/generated-httproute
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-generated-httproute-a0918074a6
  namespace: ways-in
  ownerReferences:
    - apiVersion: gateway.networking.k8s.io/v1
      controller: true
      kind: HTTPRoute
      name: generated-httproute
spec:
  authorization:
    defaultAction: Deny
    rules:
      - action: Allow
        principal:
          clientCIDRs:
            - 198.51.100.0/25
            - 2001:db8:1::/48
  mergeType: StrategicMerge
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: HTTPRoute
      name: generated-httproute
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:54.096Z","resourceVersion":"632"}'
    kube-usher.io/source: HTTPRoute/pending/edited-istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-edited-istio-6694bd136f
  namespace: edge
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 192.0.2.10/32
      to:
        - operation:
            hosts:
              - edited-istio.example.com
              - edited-istio.example.com:*
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/source: GRPCRoute/ways-in/istio-grpc
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-istio-grpc-406a65cabf
  namespace: edge
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
              - 2001:db8:1::/48
      to:
        - operation:
            hosts:
              - istio-grpc.example.com
              - istio-grpc.example.com:*
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/source: HTTPRoute/ways-in/istio-http
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-istio-http-0a85328b66
  namespace: edge
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
              - 2001:db8:1::/48
      to:
        - operation:
            hosts:
              - istio-http.example.com
              - istio-http.example.com:*
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/pending-write: '{"until":"2026-12-30T02:58:54.256Z"}'
    kube-usher.io/source: HTTPRoute/pending/never-istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-never-istio-eaf7b6076a
  namespace: edge
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 192.0.2.10/32
      to:
        - operation:
            hosts:
              - never-istio.example.com
              - never-istio.example.com:*
  targetRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: istio
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/allow: office
    kube-usher.io/managed-keys: spec.rules.from.source
  name: mine
  namespace: in-place
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
  selector:
    matchLabels:
      app: web
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/source: VirtualService/ways-in/generated-istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-generated-istio-7336456e93
  namespace: istio-system
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
              - 2001:db8:1::/48
      to:
        - operation:
            hosts:
              - generated-istio.example.com
              - generated-istio.example.com:*
  selector:
    matchLabels:
      istio: ingressgateway
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/source: VirtualService/ways-in/istio-virtual
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-istio-virtual-3f4ce61ebf
  namespace: istio-system
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
              - 2001:db8:1::/48
      to:
        - operation:
            hosts:
              - istio-virtual.example.com
              - istio-virtual.example.com:*
  selector:
    matchLabels:
      istio: ingressgateway
---
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata:
  annotations:
    kube-usher.io/source: VirtualService/limited/limited-istio
  labels:
    app.kubernetes.io/managed-by: kube-usher
  name: usher-allow-limited-istio-eb33fc101a
  namespace: istio-system
spec:
  action: DENY
  rules:
    - from:
        - source:
            notRemoteIpBlocks:
              - 198.51.100.0/25
      to:
        - operation:
            hosts:
              - limited-istio.example.com
              - limited-istio.example.com:*
  selector:
    matchLabels:
      istio: ingressgateway
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: kubernetes
  namespace: default
  labels:
    kubernetes.io/service-name: kubernetes
addressType: IPv4
endpoints:
  - addresses:
      - 10.2.0.1
    conditions:
      ready: true
ports:
  - name: https
    protocol: TCP
    port: 6443
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: kubernetes-vip-07599794ee
  namespace: default
  labels:
    app.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/managed-by: kube-usher
    kubernetes.io/service-name: kubernetes-vip
  annotations:
    kube-usher.io/copied-from: default/kubernetes
    kube-usher.io/generated-keys: kube-usher.io/copied-from
    kube-usher.io/source: Service/kubernetes-vip
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: kubernetes-vip
      controller: true
addressType: IPv4
endpoints:
  - addresses:
      - 10.2.0.1
    conditions:
      ready: true
ports:
  - name: k8s-api
    protocol: TCP
    port: 6443
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: copy-cc0f4df1f6
  namespace: reports
  labels:
    app.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/managed-by: kube-usher
    kubernetes.io/service-name: copy
  annotations:
    kube-usher.io/copied-from: storage/database
    kube-usher.io/generated-keys: kube-usher.io/copied-from
    kube-usher.io/source: Service/copy
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: copy
      controller: true
addressType: IPv4
endpoints:
  - addresses:
      - 10.1.0.1
    conditions:
      ready: true
  - addresses:
      - 10.1.0.2
    conditions:
      ready: false
ports:
  - name: http
    protocol: TCP
    port: 8080
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: database
  namespace: storage
  labels:
    kubernetes.io/service-name: database
addressType: IPv4
endpoints:
  - addresses:
      - 10.1.0.1
    conditions:
      ready: true
  - addresses:
      - 10.1.0.2
    conditions:
      ready: false
ports:
  - name: http
    protocol: TCP
    port: 8080
---
apiVersion: v1
kind: Endpoints
metadata:
  name: kubernetes-vip
  namespace: default
  labels:
    app.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/skip-mirror: 'true'
  annotations:
    kube-usher.io/copied-from: default/kubernetes
    kube-usher.io/generated-keys: kube-usher.io/copied-from
    kube-usher.io/source: Service/kubernetes-vip
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: kubernetes-vip
      controller: true
subsets:
  - addresses:
      - ip: 10.2.0.1
    ports:
      - name: k8s-api
        port: 6443
        protocol: TCP
---
apiVersion: v1
kind: Endpoints
metadata:
  name: copy
  namespace: reports
  labels:
    app.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/managed-by: kube-usher
    endpointslice.kubernetes.io/skip-mirror: 'true'
  annotations:
    kube-usher.io/copied-from: storage/database
    kube-usher.io/generated-keys: kube-usher.io/copied-from
    kube-usher.io/source: Service/copy
  ownerReferences:
    - apiVersion: v1
      kind: Service
      name: copy
      controller: true
subsets:
  - addresses:
      - ip: 10.1.0.1
    notReadyAddresses:
      - ip: 10.1.0.2
    ports:
      - name: http
        port: 8080
        protocol: TCP
