# Recorded by scripts/record-release.js. Do not edit it: list intended changes in ../corrections.js.
flags:
  run:
    --kubeconfig:
      env: USHER_KUBECONFIG
    --context:
      env: USHER_CONTEXT
    --webhook-bind-address:
      default: :9443
      env: USHER_WEBHOOK_BIND_ADDRESS
    --webhook-cert-path:
      default: certs
      env: USHER_WEBHOOK_CERT_PATH
    --metrics-bind-address:
      default: :8080
      env: USHER_METRICS_BIND_ADDRESS
    --health-probe-bind-address:
      default: :8081
      env: USHER_HEALTH_PROBE_BIND_ADDRESS
    --leader-elect:
      default: 'false'
      env: USHER_LEADER_ELECT
    --shutdown-delay:
      default: 5s
      env: USHER_SHUTDOWN_DELAY
    --watch-timeout:
      default: 30s
      env: USHER_WATCH_TIMEOUT
    --log-level:
      default: info
      env: USHER_LOG_LEVEL
    --namespace:
      env: USHER_NAMESPACE
    --features:
      default: allowlist,pods,routes,apps,endpoints
      env: USHER_FEATURES
    --providers-configmap:
      default: dmz-controller
      env: USHER_PROVIDERS_CONFIGMAP
    --default-dialect:
      env: USHER_DEFAULT_DIALECT
    --deny-all-range:
      default: 192.0.2.0/32
      env: USHER_DENY_ALL_RANGE
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --default-endpoint-name:
      default: kubernetes
      env: USHER_DEFAULT_ENDPOINT_NAME
    --default-endpoint-namespace:
      default: default
      env: USHER_DEFAULT_ENDPOINT_NAMESPACE
    --managed-endpoint-name:
      default: kubernetes-vip
      env: USHER_MANAGED_ENDPOINT_NAME
    --managed-endpoint-namespace:
      default: default
      env: USHER_MANAGED_ENDPOINT_NAMESPACE
    --apiserver-port:
      env: USHER_APISERVER_PORT
    --apiserver-protocol:
      env: USHER_APISERVER_PROTOCOL
    --help:
      short: -h
  render:
    --filename:
      short: -f
    --output:
      short: -o
      default: yaml
      choices:
        - yaml
        - json
    --namespace:
      env: USHER_NAMESPACE
    --features:
      default: allowlist,pods,routes,apps,endpoints
      env: USHER_FEATURES
    --providers-configmap:
      default: dmz-controller
      env: USHER_PROVIDERS_CONFIGMAP
    --default-dialect:
      env: USHER_DEFAULT_DIALECT
    --deny-all-range:
      default: 192.0.2.0/32
      env: USHER_DENY_ALL_RANGE
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --default-endpoint-name:
      default: kubernetes
      env: USHER_DEFAULT_ENDPOINT_NAME
    --default-endpoint-namespace:
      default: default
      env: USHER_DEFAULT_ENDPOINT_NAMESPACE
    --managed-endpoint-name:
      default: kubernetes-vip
      env: USHER_MANAGED_ENDPOINT_NAME
    --managed-endpoint-namespace:
      default: default
      env: USHER_MANAGED_ENDPOINT_NAMESPACE
    --apiserver-port:
      env: USHER_APISERVER_PORT
    --apiserver-protocol:
      env: USHER_APISERVER_PROTOCOL
    --help:
      short: -h
  audit:
    --ip: {}
    --output:
      short: -o
      default: table
      choices:
        - table
        - json
    --kubeconfig:
      env: USHER_KUBECONFIG
    --context:
      env: USHER_CONTEXT
    --namespace:
      env: USHER_NAMESPACE
    --features:
      default: allowlist,pods,routes,apps,endpoints
      env: USHER_FEATURES
    --providers-configmap:
      default: dmz-controller
      env: USHER_PROVIDERS_CONFIGMAP
    --default-dialect:
      env: USHER_DEFAULT_DIALECT
    --deny-all-range:
      default: 192.0.2.0/32
      env: USHER_DENY_ALL_RANGE
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --default-endpoint-name:
      default: kubernetes
      env: USHER_DEFAULT_ENDPOINT_NAME
    --default-endpoint-namespace:
      default: default
      env: USHER_DEFAULT_ENDPOINT_NAMESPACE
    --managed-endpoint-name:
      default: kubernetes-vip
      env: USHER_MANAGED_ENDPOINT_NAME
    --managed-endpoint-namespace:
      default: default
      env: USHER_MANAGED_ENDPOINT_NAMESPACE
    --apiserver-port:
      env: USHER_APISERVER_PORT
    --apiserver-protocol:
      env: USHER_APISERVER_PROTOCOL
    --help:
      short: -h
  certs:
    --out: {}
    --host: {}
    --days: {}
    --force: {}
    --help:
      short: -h
  demo:
    --keep: {}
    --help:
      short: -h
chartValues:
  features:
    - allowlist
    - pods
    - routes
    - apps
    - endpoints
  image:
    repository: localhost/kube-usher
    tag: ''
    digest: ''
    pullPolicy: IfNotPresent
  imagePullSecrets: []
  providersConfigmap: dmz-controller
  defaultDialect: ''
  denyAllRange: 192.0.2.0/32
  traefikSafeNaming: false
  defaultRoute: emissary
  defaultGateway: ''
  allowedRouteAnnotations:
    - cert-manager.io/*
    - nginx.ingress.kubernetes.io/proxy-*-timeout
  clusterDomain: cluster.local
  ambassadorId: ''
  defaultEndpointName: kubernetes
  defaultEndpointNamespace: default
  managedEndpointName: kubernetes-vip
  managedEndpointNamespace: default
  leaderElect: true
  shutdownDelay: 5s
  watchTimeout: 30s
  logLevel: info
  kubeconfig: ''
  context: ''
  extraArgs: []
  webhook:
    port: 9443
    certPath: /etc/usher/certs
    guardTimeoutSeconds: 10
    assistTimeoutSeconds: 2
  metrics:
    port: 8080
  health:
    port: 8081
  certificate:
    existingSecret: ''
    caBundle: ''
  crd:
    install: true
  createNamespace: false
  replicas: 2
  resources:
    requests:
      cpu: 50m
      memory: 128Mi
    limits:
      memory: 512Mi
  podDisruptionBudget:
    enabled: true
  terminationGracePeriodSeconds: 30
  priorityClassName: ''
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  podLabels: {}
  podAnnotations: {}
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: '1'
webhookPaths:
  - /assist
  - /guard
reasons:
  - AmbiguousClass
  - CannotProtect
  - CheckAllowedClients
  - CopyNotAllowed
  - EntriesReplaced
  - HostBitsSet
  - InvalidApp
  - InvalidCopy
  - InvalidId
  - InvalidRange
  - InvalidRoute
  - ListTooLarge
  - ListsChanged
  - MissingApi
  - NameConflict
  - NoPort
  - NobodyAllowed
  - NodePortBypass
  - NotEnforced
  - NothingToProtect
  - NowPublic
  - ProviderShadowed
  - RevokedEntryKept
  - RouteConflict
  - UnknownKey
  - UnknownProvider
  - WriteFailed
metrics:
  controller_runtime_reconcile_total:
    type: counter
    labels:
      - controller
      - result
  controller_runtime_reconcile_time_seconds:
    type: histogram
    labels:
      - controller
  controller_runtime_active_workers:
    type: gauge
    labels:
      - controller
  controller_runtime_webhook_latency_seconds:
    type: histogram
    labels:
      - webhook
  workqueue_depth:
    type: gauge
    labels:
      - name
  workqueue_retries_total:
    type: counter
    labels:
      - name
  rest_client_requests_total:
    type: counter
    labels:
      - code
      - method
      - host
  leader_election_master_status:
    type: gauge
    labels:
      - name
  usher_admission_total:
    type: counter
    labels:
      - kind
      - outcome
  usher_problems:
    type: gauge
    labels:
      - reason
  usher_watch_last_contact_timestamp_seconds:
    type: gauge
    labels:
      - watch
  usher_certificate_expiry_timestamp_seconds:
    type: gauge
    labels:
      - path
  usher_certificate_reload_errors_total:
    type: counter
    labels: []
  process_resident_memory_bytes:
    type: gauge
    labels: []
  process_cpu_seconds_total:
    type: counter
    labels: []
problems:
  - NobodyAllowed Ingress/lists/closed
  - NodePortBypass AppEnvConfigTemplateV2/apps/shop
  - NodePortBypass AppEnvConfigTemplateV2/mesh/shop
  - NotEnforced AppEnvConfigTemplateV2/mesh/shop
  - RouteConflict Service/routes/a-older
  - UnknownProvider Ingress/lists/closed
audit:
  ip: 198.51.100.7
  objects:
    - kind: Ingress
      namespace: apps
      name: shop
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: games
      name: game-arena
      state: public
      providers: []
      entries: 0
      notes: []
      admits: true
      why: no list is enforced
    - kind: Service
      namespace: games
      name: game-m1
      state: public
      providers: []
      entries: 0
      notes:
        - emissary route for /game/m1
      admits: true
      why: no list is enforced
    - kind: Ingress
      namespace: games
      name: game-m2
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: games
      name: game-m3
      state: public
      providers: []
      entries: 0
      notes:
        - emissary route for /game/m3
      admits: true
      why: no list is enforced
    - kind: Ingress
      namespace: lists
      name: alb
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: apisix
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: both-keys
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: by-hand
      state: protected
      providers: []
      entries: 1
      notes:
        - hand-written list
      admits: false
      why: not in the list
    - kind: Ingress
      namespace: lists
      name: chain
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: closed
      state: protected
      providers: []
      entries: 1
      notes:
        - 'UnknownProvider: kube-usher.io/allow: no provider "unheard-of"; correct the name, or add it to the providers ConfigMap'
        - 'NobodyAllowed: kube-usher.io/allow: "unheard-of" admits nobody, so the list is 192.0.2.0/32; name a provider or an address'
      admits: false
      why: not in the list
    - kind: Ingress
      namespace: lists
      name: dmz
      state: protected
      providers:
        - office
        - partner
      entries: 2
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: dmz-early
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: lists
      name: dual
      state: protected
      providers:
        - office
        - office6
      entries: 2
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: haproxy-ingress
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: haproxytech
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: lists
      name: ipv4
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: mixed
      state: protected
      providers:
        - office
        - office6
        - partner
        - 192.0.2.44
      entries: 4
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: nginx
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: own
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: public
      state: public
      providers: []
      entries: 0
      notes: []
      admits: true
      why: no list is enforced
    - kind: Ingress
      namespace: lists
      name: traefik
      state: protected
      providers:
        - office
        - vpn
      entries: 3
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: lists
      name: wiki
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: mesh
      name: shop
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: private
      name: balancer
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: nginx
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: own-request
      state: protected
      providers:
        - vpn
      entries: 2
      notes: []
      admits: false
      why: not in the list
    - kind: Ingress
      namespace: private
      name: routed
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: traefik
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: routes
      name: emissary
      state: public
      providers: []
      entries: 0
      notes:
        - emissary route for /docs
      admits: true
      why: no list is enforced
    - kind: Ingress
      namespace: routes
      name: holder
      state: public
      providers: []
      entries: 0
      notes: []
      admits: true
      why: no list is enforced
    - kind: HTTPRoute
      namespace: routes
      name: httproute
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: routes
      name: ingress
      state: protected
      providers:
        - office
      entries: 1
      notes: []
      admits: true
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: VirtualService
      namespace: routes
      name: istio
      state: public
      providers: []
      entries: 0
      notes:
        - istio route for /search
      admits: true
      why: no list is enforced
