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
    --webhook-client-ca:
      env: USHER_WEBHOOK_CLIENT_CA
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
    --generated-labels:
      env: USHER_GENERATED_LABELS
    --extra-fields:
      default: '[]'
      env: USHER_EXTRA_FIELDS
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --allowed-service-types:
      default: ClusterIP
      env: USHER_ALLOWED_SERVICE_TYPES
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --istio-root-namespace:
      default: istio-system
      env: USHER_ISTIO_ROOT_NAMESPACE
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
    --strict: {}
    --default-namespace:
      default: default
    --now: {}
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
    --generated-labels:
      env: USHER_GENERATED_LABELS
    --extra-fields:
      default: '[]'
      env: USHER_EXTRA_FIELDS
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --allowed-service-types:
      default: ClusterIP
      env: USHER_ALLOWED_SERVICE_TYPES
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --istio-root-namespace:
      default: istio-system
      env: USHER_ISTIO_ROOT_NAMESPACE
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
    --output:
      short: -o
      default: table
      choices:
        - table
        - json
        - csv
        - html
    --only-namespace: {}
    --ip: {}
    --fail-on: {}
    --probe: {}
    --probe-via: {}
    --probe-rate:
      default: '20'
    --probe-timeout:
      default: 10m
    --now: {}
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
    --generated-labels:
      env: USHER_GENERATED_LABELS
    --extra-fields:
      default: '[]'
      env: USHER_EXTRA_FIELDS
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --allowed-service-types:
      default: ClusterIP
      env: USHER_ALLOWED_SERVICE_TYPES
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --istio-root-namespace:
      default: istio-system
      env: USHER_ISTIO_ROOT_NAMESPACE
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
  revoke:
    --reason: {}
    --until:
      default: never
    --timeout:
      default: 1m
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
    --generated-labels:
      env: USHER_GENERATED_LABELS
    --extra-fields:
      default: '[]'
      env: USHER_EXTRA_FIELDS
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --allowed-service-types:
      default: ClusterIP
      env: USHER_ALLOWED_SERVICE_TYPES
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --istio-root-namespace:
      default: istio-system
      env: USHER_ISTIO_ROOT_NAMESPACE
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
  adopt:
    --filename:
      short: -f
    --default-namespace: {}
    --only-namespace: {}
    --no-new-providers: {}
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
    --generated-labels:
      env: USHER_GENERATED_LABELS
    --extra-fields:
      default: '[]'
      env: USHER_EXTRA_FIELDS
    --default-route:
      default: emissary
      env: USHER_DEFAULT_ROUTE
    --default-gateway:
      env: USHER_DEFAULT_GATEWAY
    --allowed-route-annotations:
      default: cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout
      env: USHER_ALLOWED_ROUTE_ANNOTATIONS
    --allowed-service-types:
      default: ClusterIP
      env: USHER_ALLOWED_SERVICE_TYPES
    --cluster-domain:
      default: cluster.local
      env: USHER_CLUSTER_DOMAIN
    --ambassador-id:
      env: USHER_AMBASSADOR_ID
    --traefik-safe-naming:
      default: 'false'
      env: USHER_TRAEFIK_SAFE_NAMING
    --istio-root-namespace:
      default: istio-system
      env: USHER_ISTIO_ROOT_NAMESPACE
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
  generatedLabels: {}
  extraFields: []
  traefikSafeNaming: false
  istioRootNamespace: istio-system
  defaultRoute: emissary
  defaultGateway: ''
  allowedRouteAnnotations:
    - cert-manager.io/*
    - nginx.ingress.kubernetes.io/proxy-*-timeout
  allowedServiceTypes:
    - ClusterIP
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
    annotations:
      admissions.enforcer/disabled: 'true'
    clientCA: ''
  metrics:
    port: 8080
  health:
    port: 8081
  hostNetwork: false
  networkPolicy:
    enabled: false
    webhookFrom: []
    metricsFrom: []
  certificate:
    generate: false
    existingSecret: ''
    caBundle: ''
  crd:
    install: true
    addressFeeds: true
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
  - /protect
reasons:
  - AmbiguousClass
  - CannotProtect
  - CheckAllowedClients
  - CopyNotAllowed
  - DialectMismatch
  - EntriesReplaced
  - EntryExpired
  - FeedFailed
  - HostBitsSet
  - HostNotAllowed
  - HostShared
  - InvalidApp
  - InvalidCopy
  - InvalidId
  - InvalidRange
  - InvalidRoute
  - InvalidServiceType
  - Limited
  - ListKept
  - ListTooLarge
  - ListsChanged
  - MissingApi
  - NameConflict
  - NoPort
  - NobodyAllowed
  - NodePortBypass
  - NotEnforced
  - NotProtected
  - NothingToProtect
  - NowPublic
  - ProviderShadowed
  - RevokedEntryKept
  - RouteConflict
  - RouteNotAccepted
  - UnknownBackend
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
  usher_feed_last_success_timestamp_seconds:
    type: gauge
    labels:
      - feed
  usher_feed_interval_seconds:
    type: gauge
    labels:
      - feed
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
  - FeedFailed AddressFeed/failing
  - Limited Ingress/limited/cut
  - NobodyAllowed Ingress/lists/closed
  - NodePortBypass AppEnvConfigTemplateV2/apps/shop
  - NotEnforced AppEnvConfigTemplateV2/mesh/shop
  - NotProtected HTTPRoute/lists/wiki
  - NotProtected Ingress/lists/chain
  - RouteConflict AppEnvConfigTemplateV2/mesh/shop
  - RouteConflict Service/routes/a-older
  - RouteNotAccepted Service/routes/istio
  - UnknownProvider Ingress/lists/closed
audit:
  time: string
  cluster: string
  ip: 198.51.100.7
  notChecked: []
  objects:
    - kind: Service
      namespace: adopted
      name: balancer
      state: protected
      hosts: []
      providers:
        - 192.0.2.61/32
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes: []
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: adopted
      name: nginx
      state: protected
      hosts:
        - nginx.adopted.test
      providers:
        - 192.0.2.61/32
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes: []
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: adopted
      name: traefik
      state: protected
      hosts:
        - traefik.adopted.test
      providers:
        - 192.0.2.61/32
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes: []
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: apps
      name: shop
      state: protected
      hosts:
        - shop.example.com
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: fed
      name: hooks
      state: protected
      hosts:
        - hooks.default.test
      providers:
        - hooks
        - failing
      entries: 2
      addresses:
        - 192.0.2.200/30
        - 192.0.2.208/30
      notes: []
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: games
      name: game-arena
      state: public
      hosts:
        - arena.play.test
      providers: []
      entries: 0
      addresses: []
      notes: []
      admits: true
      extent: all
      why: no list is enforced
    - kind: Service
      namespace: games
      name: game-m1
      state: public
      hosts: []
      providers: []
      entries: 0
      addresses: []
      notes:
        - emissary route for /game/m1
      admits: true
      extent: all
      why: no list is enforced
    - kind: Ingress
      namespace: games
      name: game-m2
      state: protected
      hosts:
        - play.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: games
      name: game-m3
      state: public
      hosts: []
      providers: []
      entries: 0
      addresses: []
      notes:
        - emissary route for /game/m3
      admits: true
      extent: all
      why: no list is enforced
    - kind: Service
      namespace: handed-over
      name: balancer
      state: protected
      hosts: []
      providers: []
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes:
        - hand-written list
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: handed-over
      name: nginx
      state: protected
      hosts:
        - nginx.handed-over.test
      providers: []
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes:
        - hand-written list
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: handed-over
      name: traefik
      state: protected
      hosts:
        - traefik.handed-over.test
      providers: []
      entries: 1
      addresses:
        - 192.0.2.61/32
      notes:
        - hand-written list
      admits: false
      extent: none
      why: not in the list
    - kind: HTTPRoute
      namespace: in-place
      name: login
      state: protected
      hosts:
        - login.example.com
      providers: []
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes:
        - hand-written list
      admits: true
      extent: all
      why: hand-written entry 198.51.100.0/25
    - kind: AuthorizationPolicy
      namespace: in-place
      name: mine
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: SecurityPolicy
      namespace: in-place
      name: mine
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: KongPlugin
      namespace: in-place
      name: web
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Middleware
      namespace: in-place
      name: web
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: MiddlewareTCP
      namespace: in-place
      name: web
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: NetworkPolicy
      namespace: in-place
      name: web
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Policy
      namespace: in-place
      name: web
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: limited
      name: cut
      state: protected
      hosts:
        - cut.default.test
      providers:
        - vpn
        - 192.0.2.44
      entries: 2
      addresses:
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes:
        - 'Limited: kube-usher.io/allow is cut down to "office, vpn", the kube-usher.io/allow-at-most of the Namespace limited; it also names 192.0.2.44/32, so ask for less'
      admits: false
      extent: none
      why: not in the list
    - kind: HTTPRoute
      namespace: limited
      name: limited-envoy
      state: protected
      hosts:
        - limited-envoy.example.com
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller), within the Namespace's limit
    - kind: VirtualService
      namespace: limited
      name: limited-istio
      state: protected
      hosts:
        - limited-istio.example.com
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller), within the Namespace's limit
    - kind: IngressRoute
      namespace: limited
      name: web
      state: protected
      hosts:
        - limited.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller), within the Namespace's limit
    - kind: Ingress
      namespace: lists
      name: alb
      state: protected
      hosts:
        - alb.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: apisix
      state: protected
      hosts:
        - apisix.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: both-keys
      state: protected
      hosts:
        - both-keys.default.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: by-hand
      state: protected
      hosts:
        - by-hand.default.test
      providers: []
      entries: 1
      addresses:
        - 192.0.2.1/32
      notes:
        - hand-written list
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: lists
      name: chain
      state: public
      hosts:
        - chain.default.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes:
        - 'NotProtected: there is no Middleware "lists-own@kubernetescrd", so Traefik drops the route and a broader one may answer without the list; create it, or correct the name'
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: closed
      state: protected
      hosts:
        - closed.default.test
      providers: []
      entries: 1
      addresses:
        - 192.0.2.0/32
      notes:
        - 'UnknownProvider: kube-usher.io/allow: no provider "unheard-of"; correct the name, or add it to the providers ConfigMap'
        - 'NobodyAllowed: kube-usher.io/allow: "unheard-of" admits nobody, so the list is 192.0.2.0/32; name a provider or an address'
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: lists
      name: dmz
      state: protected
      hosts:
        - dmz.default.test
      providers:
        - office
        - partner
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 192.0.2.128/28
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: dmz-early
      state: protected
      hosts:
        - dmz-early.default.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: lists
      name: dual
      state: protected
      hosts: []
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: haproxy-ingress
      state: protected
      hosts:
        - haproxy-ingress.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: haproxytech
      state: protected
      hosts:
        - haproxytech.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: lists
      name: ipv4
      state: protected
      hosts: []
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: mixed
      state: protected
      hosts:
        - mixed.default.test
      providers:
        - office
        - office6
        - partner
        - 192.0.2.44
      entries: 4
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
        - 192.0.2.128/28
        - 192.0.2.44/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: nginx
      state: protected
      hosts:
        - nginx.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: own
      state: protected
      hosts:
        - own.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: lists
      name: public
      state: public
      hosts:
        - public.default.test
      providers: []
      entries: 0
      addresses: []
      notes: []
      admits: true
      extent: all
      why: no list is enforced
    - kind: Ingress
      namespace: lists
      name: traefik
      state: protected
      hosts:
        - traefik.default.test
      providers:
        - office
        - vpn
      entries: 3
      addresses:
        - 198.51.100.0/25
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: lists
      name: wiki
      state: public
      hosts:
        - '*'
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes:
        - 'NotProtected: there is no Middleware "own", so Traefik drops the route and a broader one may answer without the list; create it, or correct the name'
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: private
      name: balancer
      state: protected
      hosts: []
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: nginx
      state: protected
      hosts:
        - nginx.default.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: own-request
      state: protected
      hosts:
        - own-request.default.test
      providers:
        - vpn
      entries: 2
      addresses:
        - 203.0.113.8/31
        - 203.0.113.10/32
      notes: []
      admits: false
      extent: none
      why: not in the list
    - kind: Ingress
      namespace: private
      name: routed
      state: protected
      hosts:
        - private.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: private
      name: traefik
      state: protected
      hosts:
        - traefik.default.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Service
      namespace: routes
      name: emissary
      state: public
      hosts:
        - docs.test
      providers: []
      entries: 0
      addresses: []
      notes:
        - emissary route for /docs
      admits: true
      extent: all
      why: no list is enforced
    - kind: Ingress
      namespace: routes
      name: holder
      state: public
      hosts:
        - contested.test
      providers: []
      entries: 0
      addresses: []
      notes: []
      admits: true
      extent: all
      why: no list is enforced
    - kind: HTTPRoute
      namespace: routes
      name: httproute
      state: protected
      hosts:
        - cart.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Ingress
      namespace: routes
      name: ingress
      state: protected
      hosts:
        - www.test
      providers:
        - office
      entries: 1
      addresses:
        - 198.51.100.0/25
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: VirtualService
      namespace: routes
      name: istio
      state: public
      hosts:
        - search.test
      providers: []
      entries: 0
      addresses: []
      notes: []
      admits: true
      extent: all
      why: no list is enforced
    - kind: GRPCRoute
      namespace: ways-in
      name: envoy-grpc
      state: protected
      hosts:
        - envoy-grpc.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: ways-in
      name: envoy-http
      state: protected
      hosts:
        - envoy-http.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: ways-in
      name: envoy-listeners
      state: protected
      hosts:
        - envoy-listeners.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: ways-in
      name: generated-httproute
      state: protected
      hosts:
        - generated-httproute.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: VirtualService
      namespace: ways-in
      name: generated-istio
      state: protected
      hosts:
        - generated-istio.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPProxy
      namespace: ways-in
      name: included
      state: protected
      hosts:
        - proxy.test
      providers: []
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes:
        - hand-written list
      admits: true
      extent: all
      why: hand-written entry 198.51.100.0/25
    - kind: GRPCRoute
      namespace: ways-in
      name: istio-grpc
      state: protected
      hosts:
        - istio-grpc.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPRoute
      namespace: ways-in
      name: istio-http
      state: protected
      hosts:
        - istio-http.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: VirtualService
      namespace: ways-in
      name: istio-virtual
      state: protected
      hosts:
        - istio-virtual.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: GRPCRoute
      namespace: ways-in
      name: traefik-grpc
      state: protected
      hosts:
        - traefik-grpc.example.com
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: HTTPProxy
      namespace: ways-in
      name: web
      state: protected
      hosts:
        - proxy.test
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: IngressRoute
      namespace: ways-in
      name: web
      state: protected
      hosts:
        - route.test
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: IngressRouteTCP
      namespace: ways-in
      name: web
      state: protected
      hosts: []
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
    - kind: Route
      namespace: ways-in
      name: web
      state: protected
      hosts:
        - openshift.test
      providers:
        - office
        - office6
      entries: 2
      addresses:
        - 198.51.100.0/25
        - 2001:db8:1::/48
      notes: []
      admits: true
      extent: all
      why: provider office (198.51.100.0/25, in kube-usher/dmz-controller)
