# What Usher does. RBAC rules and webhook entries are rendered for these features only.
features: [allowlist, pods, routes, apps, endpoints]

# No image is published. Build one from the Dockerfile, push it, and name it here.
image:
  repository: localhost/kube-usher
  tag: '' # Empty: the chart's appVersion.
  digest: '' # Wins over the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Makes every Namespace private, unless it has the label kube-usher.io/private: "false". See first what would close:
#   usher audit --private-by-default ALLOW --private-except NAMES
privateByDefault:
  enabled: null # true or false. Once it has been on, only false turns it off, which opens what it closed.
  allow: '' # The request of a Namespace that has none of its own, such as "office, vpn".
  except: [] # Namespaces, such as your ingress controller's. kube-system and Usher's own are always excepted.

# Each of these sets the flag of `usher run` with the same name, which `usher run --help` explains.
# An empty string leaves the flag out.
providersConfigmap: dmz-controller
defaultDialect: ''
denyAllRange: 192.0.2.0/32 # One range, or one for each address family with a comma between them.
generatedLabels: {}
extraFields: [] # The lists to fill in other kinds: [{group, version, kind, plural, path}]
traefikSafeNaming: false
istioRootNamespace: istio-system
defaultRoute: emissary
defaultGateway: ''
allowedRouteAnnotations: ['cert-manager.io/*', 'nginx.ingress.kubernetes.io/proxy-*-timeout']
allowedServiceTypes: [ClusterIP]
clusterDomain: cluster.local
ambassadorId: ''
defaultEndpointName: kubernetes
defaultEndpointNamespace: default
managedEndpointName: kubernetes-vip
managedEndpointNamespace: default
leaderElect: true # Required for more than one replica.
shutdownDelay: 5s
# How often each watch is renewed, which is how a silent connection is found.
watchTimeout: 30s
logLevel: info
kubeconfig: '' # A path in one of extraVolumeMounts. Empty: the pod's ServiceAccount.
context: ''

# Appended to the flags. The webhook entries and RBAC rules do not follow what is set here.
extraArgs: []

webhook:
  port: 9443 # The API server must be able to reach this port of the pods.
  certPath: /etc/usher/certs # Where the certificate is mounted.
  # Ends each webhook's path, so that only the API server gets an answer: 32 or more lower-case letters and digits.
  # Empty: Helm makes one at the install and keeps it over upgrades, and each `helm template` makes a new one.
  pathSecret: ''
  guardTimeoutSeconds: 10 # Entries that fail closed.
  assistTimeoutSeconds: 2 # Entries that fail open: the longest that a hung Usher delays such a write.
  # Of the MutatingWebhookConfiguration. Without this one, AKS rewrites its namespace selectors.
  annotations:
    admissions.enforcer/disabled: 'true'
  # The PEM text of the authority that signed the API server's client certificate. With it, nobody else is served.
  # Every certificate from that authority is accepted, so use one that signs nothing else, and not the cluster's.
  # First give every API server an --admission-control-config-file whose plugin MutatingAdmissionWebhook has a
  # kubeConfigFile. In that kubeconfig, the user kube-usher.NAMESPACE.svc needs a client-certificate and a client-key.
  clientCA: ''
metrics:
  port: 8080 # Serves /metrics.
health:
  port: 8081 # Serves /healthz and /readyz.

# For a control plane that cannot reach pod addresses, as on EKS with an overlay network. The three ports above must be
# free on the nodes, so each replica needs a node of its own; keep at least two replicas. The Namespace must allow the
# privileged Pod Security profile, and no NetworkPolicy applies.
hostNetwork: false

# Limits who can connect to the pods. Each list holds NetworkPolicy peers, and an empty one admits everyone.
networkPolicy:
  enabled: false
  # Where the API server's calls come from, such as [{ipBlock: {cidr: 10.0.0.0/28}}], or the konnectivity-agent pods
  # where the platform tunnels them. If this is wrong, writes that ask for a list are refused.
  webhookFrom: []
  metricsFrom: []

# cert-manager issues the serving certificate, unless generate or existingSecret is set.
certificate:
  # Helm makes one at the install, and keeps it over upgrades in the Secret kube-usher-generated-tls. Helm's record of the
  # release holds the key too. To replace it, delete that Secret, upgrade, and restart the Deployment.
  # Argo CD and `helm template` make a new one in each render. There, use cert-manager, or have Argo CD ignore that
  # Secret's data and each webhook's caBundle, with RespectIgnoreDifferences=true; then delete both objects and sync
  # whenever an upgrade adds a webhook entry.
  generate: false
  existingSecret: '' # A Secret with tls.crt and tls.key.
  caBundle: '' # The PEM text of the authority that signed existingSecret: --set-file certificate.caBundle=ca.crt

crd:
  install: true # The app configs' CRD, with the feature `apps`. Helm never deletes it. Set false if it exists already.
  addressFeeds: true # With the feature `allowlist`. Helm never deletes it.

# Renders the Namespace too, for `helm template | kubectl apply`. With `helm install`, use --create-namespace.
createNamespace: false

# The Deployment and its pods. Each value sets the Kubernetes field of that name, or adds to it.
replicas: 2
resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi # The image gives Node's heap 60 % of this.
podDisruptionBudget:
  enabled: true # Lets one replica go at a time.
terminationGracePeriodSeconds: 30 # Keep it well above shutdownDelay.
priorityClassName: ''
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: [] # Empty: prefer different nodes and different zones.
podLabels: {}
podAnnotations: {}
# The image sets a numeric user, so platforms that assign their own need no change here.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The first two need the Prometheus Operator's CRDs. The labels are those that your Prometheus or Grafana selects by.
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
