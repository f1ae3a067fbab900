# Rendered from the chart by `npm run manifests`. Change the chart, not this file.
# It holds the cluster-wide providers and the revocations.
apiVersion: v1
kind: Namespace
metadata:
  name: "kube-usher"
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/component: retained
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: 0.3.0
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addressfeeds.kube-usher.io
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
    app.kubernetes.io/component: retained
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: kube-usher.io
  scope: Cluster
  names:
    kind: AddressFeed
    listKind: AddressFeedList
    plural: addressfeeds
    singular: addressfeed
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Addresses
          type: integer
          jsonPath: .status.count
        - name: Changed
          type: date
          jsonPath: .status.lastChangeTime
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: URL
          type: string
          priority: 1
          jsonPath: .spec.url
        - name: Message
          type: string
          priority: 1
          jsonPath: .status.conditions[?(@.type=="Ready")].message
      schema:
        openAPIV3Schema:
          description: A cluster-wide provider whose addresses Usher fetches from a URL, or looks up in DNS.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: "!self.metadata.name.matches('^([-.0-9]+|include|except|until)$')"
              message: a list would read this name as an address or a keyword; choose another
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: has(self.url) != has(self.hosts)
                  message: must have either url or hosts
                - rule: "!(has(self.hosts) && has(self.select))"
                  message: select reads the body of a url; remove it
              properties:
                url:
                  description: Where the addresses are published. Only HTTPS.
                  type: string
                  maxLength: 2048
                  x-kubernetes-validations:
                    - rule: self.startsWith('https://') && isURL(self) && url(self).getHostname() != ''
                      message: must be a URL that begins with https://
                hosts:
                  description: Host names whose A and AAAA records are the list. No search domain is added to them.
                  type: array
                  minItems: 1
                  maxItems: 100
                  x-kubernetes-list-type: set
                  items:
                    type: string
                    maxLength: 253
                    x-kubernetes-validations:
                      - rule: self.matches('^([a-z0-9_][-a-z0-9_]{0,62}[.])+[a-z][-a-z0-9]{0,62}[.]?$')
                        message: must be a full host name in lower case, such as home.example.com
                allowEmpty:
                  description: Accept a body, a selector or a host that gives no address, so that the list can become empty.
                  type: boolean
                select:
                  description: >-
                    JSONPath (RFC 9535) selectors for a JSON body, each of which must find at least one address.
                    Without them, the body is a plain list of addresses.
                  type: array
                  minItems: 1
                  maxItems: 16
                  items:
                    type: string
                    maxLength: 1024
                    x-kubernetes-validations:
                      - rule: self.startsWith('$')
                        message: must be a JSONPath that begins with $, such as $.hooks[*]
                interval:
                  description: The time between two fetches, such as 30m or 1h30m. At least 5s. The default is 1h, or 1m for hosts.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms))+$') && duration(self) >= duration('5s')
                      message: must be a duration of at least 5s, such as 30m or 24h
                minPrefixLength:
                  description: A body with a range wider than this is rejected whole.
                  type: object
                  default: {}
                  properties:
                    ipv4: { type: integer, minimum: 0, maximum: 32, default: 8 }
                    ipv6: { type: integer, minimum: 0, maximum: 128, default: 16 }
            status:
              type: object
              properties:
                addresses:
                  description: The last good list. It stays when a fetch fails.
                  type: array
                  maxItems: 30000
                  items: { type: string, maxLength: 49 }
                hosts:
                  description: The last good answer for each of spec.hosts.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      addresses: { type: array, items: { type: string, maxLength: 49 } }
                count:
                  description: The number of entries in addresses.
                  type: integer
                lastChangeTime:
                  description: When addresses last changed.
                  type: string
                  format: date-time
                observedGeneration: { type: integer, format: int64 }
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ["True", "False", Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: ["configmaps"]
    resourceNames: ["dmz-controller","kube-usher-revoked"]
    verbs: ["get","list","watch"]
  - apiGroups: [""]
    resources: ["endpoints"]
    verbs: ["get","list","watch","create","patch","delete"]
  - apiGroups: [""]
    resources: ["namespaces"]
    verbs: ["get","list","watch"]
  - apiGroups: [""]
    resources: ["pods"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: [""]
    resources: ["services"]
    verbs: ["get","list","watch","patch","create","delete"]
  - apiGroups: ["agones.dev"]
    resources: ["gameservers"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["agones.dev"]
    resources: ["gameserversets"]
    verbs: ["get"]
  - apiGroups: ["apiextensions.k8s.io"]
    resources: ["customresourcedefinitions"]
    resourceNames: ["securitypolicies.gateway.envoyproxy.io"]
    verbs: ["get","list","watch"]
  - apiGroups: ["apisix.apache.org"]
    resources: ["apisixroutes"]
    verbs: ["get","list","watch"]
  - apiGroups: ["appconfigmgr.cft.dev"]
    resources: ["appenvconfigtemplatev2s/status"]
    verbs: ["patch"]
  - apiGroups: ["appconfigmgr.cft.dev"]
    resources: ["appenvconfigtemplatev2s"]
    verbs: ["get","list","watch"]
  - apiGroups: ["configuration.konghq.com"]
    resources: ["kongconsumergroups"]
    verbs: ["get","list","watch"]
  - apiGroups: ["configuration.konghq.com"]
    resources: ["kongconsumers"]
    verbs: ["get","list","watch"]
  - apiGroups: ["configuration.konghq.com"]
    resources: ["kongplugins"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["discovery.k8s.io"]
    resources: ["endpointslices"]
    verbs: ["get","list","watch","create","patch","delete"]
  - apiGroups: ["eks.amazonaws.com"]
    resources: ["ingressclassparams"]
    verbs: ["get","list","watch"]
  - apiGroups: ["elbv2.k8s.aws"]
    resources: ["ingressclassparams"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.envoyproxy.io"]
    resources: ["securitypolicies"]
    verbs: ["get","list","watch","create","patch","delete"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["gatewayclasses"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["gateways"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["grpcroutes"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["httproutes"]
    verbs: ["get","list","watch","patch","create","delete"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["listenersets"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["referencegrants"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["tcproutes"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["tlsroutes"]
    verbs: ["get","list","watch"]
  - apiGroups: ["gateway.networking.k8s.io"]
    resources: ["udproutes"]
    verbs: ["get","list","watch"]
  - apiGroups: ["getambassador.io"]
    resources: ["mappings"]
    verbs: ["get","list","watch"]
  - apiGroups: ["k8s.nginx.org"]
    resources: ["policies"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["k8s.nginx.org"]
    resources: ["transportservers"]
    verbs: ["get","list","watch"]
  - apiGroups: ["k8s.nginx.org"]
    resources: ["virtualservers"]
    verbs: ["get","list","watch"]
  - apiGroups: ["kube-usher.io"]
    resources: ["addressfeeds/status"]
    verbs: ["patch"]
  - apiGroups: ["kube-usher.io"]
    resources: ["addressfeeds"]
    verbs: ["get","list","watch"]
  - apiGroups: ["networking.istio.io"]
    resources: ["gateways"]
    verbs: ["get","list","watch"]
  - apiGroups: ["networking.istio.io"]
    resources: ["virtualservices"]
    verbs: ["get","list","watch","patch","create","delete"]
  - apiGroups: ["networking.k8s.io"]
    resources: ["ingressclasses"]
    verbs: ["get","list","watch"]
  - apiGroups: ["networking.k8s.io"]
    resources: ["ingresses"]
    verbs: ["get","list","watch","patch","create","delete"]
  - apiGroups: ["networking.k8s.io"]
    resources: ["networkpolicies"]
    verbs: ["get","list","watch","patch","create","delete"]
  - apiGroups: ["projectcontour.io"]
    resources: ["httpproxies"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["route.openshift.io"]
    resources: ["routes"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["security.istio.io"]
    resources: ["authorizationpolicies"]
    verbs: ["get","list","watch","create","patch","delete"]
  - apiGroups: ["traefik.io"]
    resources: ["ingressroutes"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["traefik.io"]
    resources: ["ingressroutetcps"]
    verbs: ["get","list","watch","patch"]
  - apiGroups: ["traefik.io"]
    resources: ["ingressrouteudps"]
    verbs: ["get","list","watch"]
  - apiGroups: ["traefik.io"]
    resources: ["middlewares"]
    verbs: ["get","list","watch","create","patch","delete"]
  - apiGroups: ["traefik.io"]
    resources: ["middlewaretcps"]
    verbs: ["get","list","watch","create","patch","delete"]
  # Usher learns the secret of its paths from here.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [kube-usher]
    verbs: [get, list, watch]
  # OpenShift asks for these before it stores endpoints with pod addresses. Elsewhere they grant nothing.
  - apiGroups: [""]
    resources: [endpoints/restricted]
    verbs: [create]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices/restricted]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-usher
subjects:
  - kind: ServiceAccount
    name: kube-usher
    namespace: "kube-usher"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kube-usher]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kube-usher
subjects:
  - kind: ServiceAccount
    name: kube-usher
    namespace: "kube-usher"
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 20
    # Seats that are lent take up to ten seconds to come back, which is as long as a write waits for Usher.
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 64
        handSize: 6
        queueLengthLimit: 50
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  priorityLevelConfiguration:
    name: kube-usher
  # Ahead of the built-in schemas for ServiceAccounts, of which the one for kube-system has 900.
  matchingPrecedence: 850
  distinguisherMethod:
    type: ByNamespace
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: kube-usher
            namespace: "kube-usher"
      resourceRules:
        - apiGroups: ['*']
          resources: ['*']
          verbs: ['*']
          namespaces: ['*']
          clusterScope: true
      nonResourceRules:
        - nonResourceURLs: ['*']
          verbs: ['*']
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kube-usher-selfsigned
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  ca:
    secretName: kube-usher-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kube-usher-ca
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  isCA: true
  commonName: kube-usher-ca
  secretName: kube-usher-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    # With the same key, what the old authority signed is still trusted after its renewal.
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: kube-usher-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  secretName: kube-usher-tls
  dnsNames:
    - kube-usher.kube-usher.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: kube-usher
---
apiVersion: v1
kind: Service
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  selector:
    app.kubernetes.io/name: kube-usher
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: kube-usher
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kube-usher
        app.kubernetes.io/version: 0.3.0
    spec:
      serviceAccountName: kube-usher
      # Flags are also read from USHER_* variables, which a neighbouring Service's links must not set.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kube-usher
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kube-usher
      containers:
        - name: usher
          image: "localhost/kube-usher:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - "--allowed-route-annotations=cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout"
            - "--allowed-service-types=ClusterIP"
            - "--cluster-domain=cluster.local"
            - "--default-endpoint-name=kubernetes"
            - "--default-endpoint-namespace=default"
            - "--default-route=emissary"
            - "--deny-all-range=192.0.2.0/32"
            - "--features=allowlist,pods,routes,apps,endpoints"
            - "--health-probe-bind-address=:8081"
            - "--istio-root-namespace=istio-system"
            - "--log-level=info"
            - "--managed-endpoint-name=kubernetes-vip"
            - "--managed-endpoint-namespace=default"
            - "--metrics-bind-address=:8080"
            - "--providers-configmap=dmz-controller"
            - "--shutdown-delay=5s"
            - "--watch-timeout=30s"
            - "--webhook-bind-address=:9443"
            - "--webhook-cert-path=/etc/usher/certs"
            - "--leader-elect"
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 3
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 128Mi
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # No subPath: the kubelet would never bring in a renewed Secret.
            - name: certificate
              mountPath: "/etc/usher/certs"
              readOnly: true
      volumes:
        - name: certificate
          secret:
            secretName: "kube-usher-tls"
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kube-usher
  namespace: "kube-usher"
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  maxUnavailable: 1
  # A pod that is not ready serves nobody, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kube-usher
---
# Usher refuses these ways in too, but lets a solver's Service pass unseen, and is not asked during the emergency bypass. A
# limit must hold in any case. What an object had before the write stays allowed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-limits
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    resourceRules:
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
  matchConditions:
    - name: not-the-endpoint-pair
      expression: |-
        request.kind.kind != 'Service' || !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
          'default/kubernetes', 'default/kubernetes-vip'])
  variables:
    - name: limit
      expression: |-
        has(namespaceObject.metadata.annotations) && 'kube-usher.io/allow-at-most' in namespaceObject.metadata.annotations &&
        namespaceObject != null &&
        (has(namespaceObject.metadata.labels) && 'kube-usher.io/private' in namespaceObject.metadata.labels
          ? namespaceObject.metadata.labels['kube-usher.io/private'].lowerAscii() : '') == 'true'
    - name: servesOnlyMesh
      expression: |-
        object.?spec.?gatewayClassName.orValue('') == 'istio-waypoint' &&
        object.spec.listeners.all(listener, listener.protocol == 'HBONE') ||
        object.?spec.?parentRefs.orValue([]).size() > 0 &&
        object.spec.parentRefs.all(parent, parent.?kind.orValue('') in ['Service', 'ServiceEntry'])
  validations:
    - expression: |-
        !variables.limit || (request.kind.kind == 'Service'
          ? (object.spec.type != 'NodePort' || oldObject != null && oldObject.spec.type == 'NodePort') &&
            object.spec.?externalIPs.orValue([]).all(ip, oldObject != null && ip in oldObject.spec.?externalIPs.orValue([]))
          : variables.servesOnlyMesh || oldObject != null && object.?spec == oldObject.?spec)
      reason: Forbidden
      messageExpression: |-
        "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: no list closes " +
        (request.kind.kind == 'Service' ? 'a NodePort or externalIPs' : 'the kind ' + request.kind.kind)
    - expression: |-
        !variables.limit || request.kind.kind != 'Service' || object.spec.type != 'LoadBalancer' ||
        oldObject != null && oldObject.spec.type == 'LoadBalancer' ||
        !object.spec.?allocateLoadBalancerNodePorts.orValue(true) ||
        'kube-usher.io/node-ports' in namespaceObject.metadata.annotations &&
          namespaceObject.metadata.annotations['kube-usher.io/node-ports'] == 'allowed'
      reason: Forbidden
      message: "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: no list closes node ports; set spec.allocateLoadBalancerNodePorts to false"
    - expression: |-
        !variables.limit || request.kind.kind != 'Service' ||
        ['getambassador.io/config', 'haproxy-ingress.github.io/allowlist-source-range', 'ingress.kubernetes.io/allowlist-source-range'].all(key,
          !object.metadata.?annotations[?key].hasValue() ||
          oldObject != null && object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      message: "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: Emissary's Mappings and HAProxy's list on a Service go around it"
---
# A manifest has the request and not the list, so applying it without Usher would drop the list. This runs after the
# webhook, which has put the list back unless it is bypassed or uninstalled.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-lists
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
    app.kubernetes.io/component: retained
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {"apiGroups":["networking.k8s.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["ingresses"]}
      - {"apiGroups":["gateway.networking.k8s.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["httproutes"]}
      - {"apiGroups":["gateway.networking.k8s.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["grpcroutes"]}
      - {"apiGroups":["traefik.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["ingressroutes"]}
      - {"apiGroups":["traefik.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["ingressroutetcps"]}
      - {"apiGroups":["traefik.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["middlewares"]}
      - {"apiGroups":["traefik.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["middlewaretcps"]}
      - {"apiGroups":[""],"apiVersions":["*"],"operations":["UPDATE"],"resources":["services"]}
      - {"apiGroups":["gateway.envoyproxy.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["securitypolicies"]}
      - {"apiGroups":["security.istio.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["authorizationpolicies"]}
      - {"apiGroups":["projectcontour.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["httpproxies"]}
      - {"apiGroups":["route.openshift.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["routes"]}
      - {"apiGroups":["k8s.nginx.org"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["policies"]}
      - {"apiGroups":["configuration.konghq.com"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["kongplugins"]}
      - {"apiGroups":["networking.k8s.io"],"apiVersions":["*"],"operations":["UPDATE"],"resources":["networkpolicies"]}
  matchConditions:
    - name: has-a-list-of-ushers
      expression: |-
        has(oldObject.metadata.annotations) && 'kube-usher.io/managed-keys' in oldObject.metadata.annotations &&
        request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
  variables:
    - name: annotations
      expression: |-
        has(object.metadata.annotations) && object.metadata.annotations != null ? object.metadata.annotations : {}
    - name: requests
      expression: |-
        ["kube-usher.io/allow","armesto.net/ingress-providers","armesto.net/ingress","kube-usher.io/allow-paths"].map(key, key in variables.annotations, variables.annotations[key])
    - name: inherits
      expression: |-
        size(variables.requests) == 0 && request.kind.kind in ["Ingress","HTTPRoute","GRPCRoute","IngressRoute","IngressRouteTCP","Service","HTTPProxy","Route"] &&
        !(request.kind.kind == 'Service' && request.namespace + '/' + request.name in [
          'default/kubernetes', 'default/kubernetes-vip']) &&
        namespaceObject != null &&
        (has(namespaceObject.metadata.labels) && 'kube-usher.io/private' in namespaceObject.metadata.labels
          ? namespaceObject.metadata.labels['kube-usher.io/private'].lowerAscii() : '') == 'true'
    - name: isPublic
      expression: |-
        size(variables.requests) == 1 && !('kube-usher.io/allow-paths' in variables.annotations) && ['0.0.0.0/0', '::/0'].all(range,
          range in variables.requests[0].split(',').map(entry, entry.trim())) &&
        !variables.requests[0].matches('(?i)except|!') && !(
          namespaceObject != null &&
          (has(namespaceObject.metadata.labels) && 'kube-usher.io/private' in namespaceObject.metadata.labels
            ? namespaceObject.metadata.labels['kube-usher.io/private'].lowerAscii() : '') == 'true' &&
          has(namespaceObject.metadata.annotations) && 'kube-usher.io/allow-at-most' in namespaceObject.metadata.annotations)
    # Usher records where it has put the list, also after a change of class. A replaced object has no record.
    - name: isRecorded
      expression: |-
        'kube-usher.io/managed-keys' in variables.annotations
    - name: outputs
      expression: |-
        (variables.isRecorded ? object : oldObject).metadata.annotations['kube-usher.io/managed-keys'].split(',')
    # By output, for the stored object and the new one: the Middlewares that each part refers to.
    - name: references
      expression: |-
        variables.outputs.map(key, key in ["spec.routes.middlewares","spec.rules.filters","traefik.ingress.kubernetes.io/router.middlewares"], [oldObject, object].map(o,
          key == 'spec.routes.middlewares' ? dyn(o.?spec.?routes.orValue([]).map(route, route.?middlewares.orValue([]).map(each, each.name))) :
          key == 'spec.rules.filters' ? dyn(o.?spec.?rules.orValue([]).map(rule, rule.?filters.orValue([]).map(each, has(each.extensionRef), each.extensionRef.name))) :
          key == 'traefik.ingress.kubernetes.io/router.middlewares' ? dyn([has(o.metadata.annotations) && 'traefik.ingress.kubernetes.io/router.middlewares' in o.metadata.annotations ? o.metadata.annotations['traefik.ingress.kubernetes.io/router.middlewares'].split(',') : []]) :
          dyn([])))
    - name: dropsReference
      expression: |-
        variables.references.exists(versions, [true, false] ==
          versions.map(parts, parts.all(names, names.exists(name, name.contains('usher-allow-')))))
    - name: dropsList
      expression: |-
        variables.outputs.exists(key, !(key in ["spec.routes.middlewares","spec.rules.filters","traefik.ingress.kubernetes.io/router.middlewares"]) && [true, false] == [oldObject, object].map(o,
          key == 'config.allow' ? (size(o.?config.?allow.orValue([])) > 0) :
          key == 'spec.accessControl.allow' ? (size(o.?spec.?accessControl.?allow.orValue([])) > 0) :
          key == 'spec.authorization.rules.principal.clientCIDRs' ? (size(o.?spec.?authorization.?rules.orValue([])) > 0 && o.spec.authorization.rules.all(rule, rule.action != 'Allow' || size(rule.?principal.?clientCIDRs.orValue([])) > 0)) :
          key == 'spec.ingress.from' ? (o.?spec.?ingress.orValue([]).all(rule, size(rule.?from.orValue([])) > 0)) :
          key == 'spec.ipAllowList.sourceRange' ? (size(o.?spec.?ipAllowList.?sourceRange.orValue([])) > 0 || size(o.?spec.?ipWhiteList.?sourceRange.orValue([])) > 0) :
          key == 'spec.loadBalancerSourceRanges' ? (o.spec.type != 'LoadBalancer' || size(o.spec.?loadBalancerSourceRanges.orValue([])) > 0) :
          key == 'spec.routes.ipAllowPolicy' ? (o.?spec.?routes.orValue([]).all(route, size(route.?ipAllowPolicy.orValue([])) > 0)) :
          key == 'spec.rules.from.source' ? (size(o.?spec.?rules.orValue([])) > 0 && (o.spec.?action.orValue('') == 'DENY' ? o.spec.rules.exists(rule, rule.?from.orValue([]).exists(each, size(each.?source.?notRemoteIpBlocks.orValue([])) > 0)) : o.spec.rules.all(rule, size(rule.?from.orValue([])) > 0 && rule.from.all(each, size(each.?source.?remoteIpBlocks.orValue([])) > 0)))) :
          key == 'spec.virtualhost.ipAllowPolicy' ? (!o.?spec.?virtualhost.hasValue() || size(o.spec.virtualhost.?ipAllowPolicy.orValue([])) > 0) :
          has(o.metadata.annotations) && o.metadata.annotations != null && key in o.metadata.annotations &&
            o.metadata.annotations[key] != ''))
    - name: bringsList
      expression: |-
        ["nginx.ingress.kubernetes.io/whitelist-source-range","haproxy.org/allow-list","haproxy-ingress.github.io/allowlist-source-range","alb.ingress.kubernetes.io/inbound-cidrs","k8s.apisix.apache.org/allowlist-source-range","ingress.kubernetes.io/whitelist-source-range","haproxy.router.openshift.io/ip_allowlist","haproxy.router.openshift.io/ip_whitelist","nginx.ingress.kubernetes.io/allowlist-source-range","haproxy.org/whitelist","haproxy-ingress.github.io/whitelist-source-range","ingress.kubernetes.io/allowlist-source-range","service.beta.kubernetes.io/load-balancer-source-ranges","service.beta.kubernetes.io/azure-allowed-ip-ranges"].exists(key,
          key in variables.annotations && variables.annotations[key] != '' &&
          variables.annotations[?key] != oldObject.metadata.annotations[?key])
    # A Namespace's list gives way to a policy object of the user's, which cannot be read from here.
    - name: mayHaveUsersPolicy
      expression: |-
        variables.references.exists(versions, versions[1].all(names, size(names) > 0) &&
          versions[1] != versions[0].map(names, names.filter(name, !name.contains('usher-allow-')))) ||
        request.kind.kind == 'HTTPProxy' && size(object.?spec.?routes.orValue([])) > 0 &&
          object.spec.routes.all(route, has(route.ipAllowPolicy)) ||
        object.?spec.?ingressClassName != oldObject.?spec.?ingressClassName ||
        object.?spec.?parentRefs != oldObject.?spec.?parentRefs ||
        ['kubernetes.io/ingress.class', 'kube-usher.io/dialect'].exists(key,
          variables.annotations[?key] != oldObject.metadata.annotations[?key])
    - name: isSolver
      expression: |-
        (has(object.metadata.labels) && object.metadata.labels != null ? object.metadata.labels : {})[?'acme.cert-manager.io/http01-solver'].hasValue()
  validations:
    - expression: |-
        !variables.dropsReference && !variables.dropsList ||
        size(variables.requests) == 0 && !variables.inherits || variables.isPublic ||
        !variables.isRecorded && (variables.bringsList || variables.inherits && (variables.mayHaveUsersPolicy || variables.isSolver))
      reason: Forbidden
      messageExpression: |-
        'CannotProtect: this write keeps ' + (variables.inherits ? 'the request of the private Namespace' : 'the request') +
        ' but drops the list in ' + oldObject.metadata.annotations['kube-usher.io/managed-keys'] +
        ', and Usher did not answer; keep what is stored there, or apply the output of usher eject'
---
# Traefik joins a namespace and a name, and folds all punctuation into one dash. An object whose name differs from one of
# Usher's only in punctuation could take its place.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-names
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
        - traefik.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - middlewares
      - apiGroups:
        - gateway.envoyproxy.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - securitypolicies
      - apiGroups:
        - security.istio.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - authorizationpolicies
      - apiGroups:
        - traefik.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - middlewaretcps
  validations:
    - expression: |-
        object.metadata.name.matches('^usher-allow(-[a-z0-9]+)+$') ||
        !(request.namespace + '-' + object.metadata.name).matches('usher[-.]+allow[-.].*[-.][0-9a-f]{10}([-.]+(proxies|clients))?$')
      reason: Forbidden
      message: The name could be mistaken for that of a policy object of Usher's; choose one without usher-allow
---
# A route whose policy object is missing or edited is open. That goes for the garbage collector too, which can delete a
# policy object before its route. Usher deletes each one once its route has gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-objects
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        app.kubernetes.io/managed-by: kube-usher
    resourceRules:
      - apiGroups:
        - traefik.io
        apiVersions:
        - '*'
        operations:
        - UPDATE
        - DELETE
        resources:
        - middlewares
      - apiGroups:
        - gateway.envoyproxy.io
        apiVersions:
        - '*'
        operations:
        - UPDATE
        - DELETE
        resources:
        - securitypolicies
      - apiGroups:
        - security.istio.io
        apiVersions:
        - '*'
        operations:
        - UPDATE
        - DELETE
        resources:
        - authorizationpolicies
      - apiGroups:
        - traefik.io
        apiVersions:
        - '*'
        operations:
        - UPDATE
        - DELETE
        resources:
        - middlewaretcps
  matchConditions:
    - name: generated-by-usher
      expression: |-
        request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher' &&
        oldObject.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        oldObject.metadata.?annotations[?'kube-usher.io/source'].hasValue()
  validations:
    - expression: |-
        has(namespaceObject.metadata.deletionTimestamp) ||
        object != null && object.?spec == oldObject.?spec &&
        object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        ['istio.io/rev'].all(key,
          object.metadata.?labels[?key] == oldObject.metadata.?labels[?key]) &&
        ['kube-usher.io/source', 'kube-usher.io/pending-write', 'istio.io/dry-run'].all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      messageExpression: |-
        'Usher keeps the allowlist of ' + oldObject.metadata.annotations['kube-usher.io/source'] +
        ' here; change its kube-usher.io/allow, or delete it, and Usher will follow'
---
# `kubectl delete -f` heeds no annotation. It reaches the Namespace and the feeds' CRD before this policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-retained
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        app.kubernetes.io/name: kube-usher
        app.kubernetes.io/component: retained
    resourceRules:
      - apiGroups: ["", apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [namespaces, customresourcedefinitions]
        operations: [DELETE]
  validations:
    - expression: "false"
      reason: Forbidden
      message: It holds Usher's providers, revocations or feeds, and is kept; to delete them, first remove its label app.kubernetes.io/component
---
# On a built-in kind, a write to these subresources stores labels and annotations too, and no webhook entry sees it.
# Controllers keep records of their own that way, so only the keys that decide who gets in are held.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-status
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [services/status, namespaces/status, namespaces/finalize, pods/status]
        operations: [UPDATE]
      - apiGroups: [networking.k8s.io, route.openshift.io]
        apiVersions: [v1]
        resources: [ingresses/status, routes/status]
        operations: [UPDATE]
  matchConditions:
    - name: changes-labels-or-annotations
      expression: |-
        object.metadata.?annotations != oldObject.metadata.?annotations || object.metadata.?labels != oldObject.metadata.?labels
  variables:
    - name: annotations
      expression: |-
        [oldObject, object].map(o, has(o.metadata.annotations) && o.metadata.annotations != null ? o.metadata.annotations : {})
    - name: labels
      expression: |-
        [oldObject, object].map(o, has(o.metadata.labels) && o.metadata.labels != null ? o.metadata.labels : {})
    - name: changed
      expression: |-
        variables.annotations[0].filter(key, variables.annotations[1][?key] != variables.annotations[0][?key]) +
        variables.annotations[1].filter(key, !(key in variables.annotations[0])) +
        variables.labels[0].filter(key, variables.labels[1][?key] != variables.labels[0][?key]) +
        variables.labels[1].filter(key, !(key in variables.labels[0]))
    - name: concernsUsher
      expression: |-
        variables.annotations[0].exists(key, ["kube-usher.io/","endpoint-copier/","synth","armesto.net/ingress-providers","armesto.net/dmz-controller-managed-cidr","armesto.net/ingress","dmz-controller"].exists(own, key == own || own.endsWith('/') && key.startsWith(own))) ||
        namespaceObject != null &&
        (has(namespaceObject.metadata.labels) && 'kube-usher.io/private' in namespaceObject.metadata.labels
          ? namespaceObject.metadata.labels['kube-usher.io/private'].lowerAscii() : '') == 'true'
    - name: held
      expression: |-
        variables.changed.filter(key,
          ["kube-usher.io/","endpoint-copier/","synth","armesto.net/ingress-providers","armesto.net/dmz-controller-managed-cidr","armesto.net/ingress","dmz-controller"].exists(own, key == own || own.endsWith('/') && key.startsWith(own)) ||
          variables.concernsUsher && (
            key in ["nginx.ingress.kubernetes.io/whitelist-source-range","haproxy.org/allow-list","haproxy-ingress.github.io/allowlist-source-range","alb.ingress.kubernetes.io/inbound-cidrs","k8s.apisix.apache.org/allowlist-source-range","ingress.kubernetes.io/whitelist-source-range","haproxy.router.openshift.io/ip_allowlist","haproxy.router.openshift.io/ip_whitelist","nginx.ingress.kubernetes.io/allowlist-source-range","haproxy.org/whitelist","haproxy-ingress.github.io/whitelist-source-range","ingress.kubernetes.io/allowlist-source-range","service.beta.kubernetes.io/load-balancer-source-ranges","service.beta.kubernetes.io/azure-allowed-ip-ranges","app.kubernetes.io/managed-by","acme.cert-manager.io/http01-solver","getambassador.io/config"] ||
            ["nginx.ingress.kubernetes.io/","traefik.ingress.kubernetes.io/","haproxy.org/","haproxy-ingress.github.io/","alb.ingress.kubernetes.io/","k8s.apisix.apache.org/","haproxy.router.openshift.io/","kubernetes.io/ingress.class"].exists(start, key.startsWith(start))))
  validations:
    - expression: size(variables.held) == 0
      reason: Forbidden
      messageExpression: |-
        string(variables.held[0]) + ' cannot be changed through ' + request.subResource + '; write the ' + request.kind.kind + ' itself'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-limits
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: kube-usher-limits
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-lists
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
    app.kubernetes.io/component: retained
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: kube-usher-lists
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-policy-names
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: kube-usher-policy-names
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-policy-objects
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: kube-usher-policy-objects
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-retained
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: kube-usher-retained
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-status
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
spec:
  policyName: kube-usher-status
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
  annotations:
    admissions.enforcer/disabled: "true"
    cert-manager.io/inject-ca-from: kube-usher/kube-usher
webhooks:
  # Ingresses, HTTPRoutes and Services that ask for an allowlist, before or after the change, and mistyped keys.
  - name: allowlist.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          ((request.kind.kind == 'Namespace' ? (object.metadata.?labels[?'kube-usher.io/private'].hasValue()
            ? !(object.metadata.labels['kube-usher.io/private'].lowerAscii() in ['true', 'false']) &&
              (oldObject == null || oldObject.metadata.?labels[?'kube-usher.io/private'] != object.metadata.?labels[?'kube-usher.io/private'])
            : ['kube-usher.io/allow', 'kube-usher.io/allow-at-most'].exists(k,
              (object != null && has(object.metadata.annotations) && object.metadata.annotations != null && k in object.metadata.annotations) &&
              !(oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && k in oldObject.metadata.annotations))) : (has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations))) ||
          (request.kind.kind in ['Service', 'Namespace'] ? has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/') &&
              !(k in ["kube-usher.io/private","kube-usher.io/expose","kube-usher.io/route-ready"]) &&
              k.matches('(?i)^(kube|usher([.]io)?/)|/(al+o?w|priv)') && !(oldObject != null && has(oldObject.metadata.labels) && oldObject.metadata.labels != null && k in oldObject.metadata.labels)) ||
          has(object.metadata.annotations) && object.metadata.annotations != null &&
            object.metadata.annotations.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/') &&
              !(k in ["kube-usher.io/allow","kube-usher.io/allow-paths","kube-usher.io/allow-at-most","kube-usher.io/via","kube-usher.io/node-ports","kube-usher.io/dialect","kube-usher.io/ssl-passthrough","kube-usher.io/target-port","kube-usher.io/ports","kube-usher.io/service-type","kube-usher.io/route","kube-usher.io/host","kube-usher.io/path","kube-usher.io/strip-prefix","kube-usher.io/gateway","kube-usher.io/listener","kube-usher.io/timeout","kube-usher.io/port","kube-usher.io/split","kube-usher.io/ingress-class","kube-usher.io/tls-secret","kube-usher.io/route-annotations","kube-usher.io/reserved-hosts","kube-usher.io/copy-to","kube-usher.io/managed-keys","kube-usher.io/managed-paths","kube-usher.io/adopted","kube-usher.io/inherited","kube-usher.io/adopted-lists","kube-usher.io/replaced-lists","kube-usher.io/revoked-entries","kube-usher.io/pending-write","kube-usher.io/source","kube-usher.io/generated-keys","kube-usher.io/claim","kube-usher.io/own-id","kube-usher.io/before-allocation","kube-usher.io/released","kube-usher.io/host-ports","kube-usher.io/copied-from","kube-usher.io/private-by-default","kube-usher.io/private-except","kube-usher.io/url","kube-usher.io/public-url","kube-usher.io/address"]) &&
              k.matches('(?i)^(kube|usher([.]io)?/)|/(al+o?w|priv)') && !(oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && k in oldObject.metadata.annotations)) :
            has(object.metadata.labels) && object.metadata.labels != null &&
              object.metadata.labels.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/')) ||
            has(object.metadata.annotations) && object.metadata.annotations != null &&
              object.metadata.annotations.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/') && !(k in [
                'kube-usher.io/dialect', 'kube-usher.io/source', 'kube-usher.io/generated-keys', 'kube-usher.io/claim'])))) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["namespaces"]
        operations: ["CREATE","UPDATE"]
  # Those that take their list from a private Namespace.
  - name: private.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    matchConditions:
      - name: concerns-usher
        expression: |-
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          (request.kind.kind == 'Service'
            ? has(object.spec.type) && object.spec.type == 'LoadBalancer' && !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
            'default/kubernetes', 'default/kubernetes-vip'])
            : !(has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
            !(has(object.metadata.annotations) && object.metadata.annotations != null && object.metadata.annotations.exists(k,
              k.matches('(?i)rewrite|snippet|middleware|plugin|ingress|nginx|haproxy|konghq|apisix|contour') && !k.matches('/(ingress[.](class|allow-http)|(white|allow)list-source-range|mergeable-ingress-type|(force-)?ssl-redirect|enable-global-auth|router[.](entrypoints|priority|tls))$'))) &&
            has(object.spec) && has(object.spec.rules) && size(object.spec.rules) > 0 && !has(object.spec.defaultBackend) &&
            object.spec.rules.all(rule, request.kind.kind == 'Ingress'
              ? has(rule.http) && rule.http.paths.all(each, each.?path.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$') &&
                  each.?backend.?service.?name.orValue('').startsWith('cm-acme-http-solver-'))
              : size(rule.?matches.orValue([])) > 0 && !has(rule.filters) &&
                rule.?backendRefs.orValue([]).all(each,
                  !has(each.filters) && each.?name.orValue('').startsWith('cm-acme-http-solver-')) &&
                rule.matches.all(each,
                  each.?path.?type.orValue('') != 'RegularExpression' && each.?path.?value.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$'))))) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
  # Objects of the other kinds that ask for an allowlist.
  - name: allowlist-other.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          (has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutetcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewares"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewaretcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["security.istio.io"]
        apiVersions: ["*"]
        resources: ["authorizationpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["policies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongplugins"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["networkpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["listenersets"]
        operations: ["CREATE","UPDATE"]
  # Those that take their list from a private Namespace.
  - name: private-other.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    matchConditions:
      - name: concerns-usher
        expression: |-
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          !(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
            object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh')) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutetcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumergroups"]
        operations: ["CREATE","UPDATE"]
  # Refuses the ways into a private Namespace that no list closes.
  - name: private-open.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    matchConditions:
      - name: concerns-usher
        expression: |-
          (request.kind.kind != 'Service' ||
            object.spec.?type.orValue('') != 'LoadBalancer' && (
              object.spec.?type.orValue('') == 'NodePort' || has(object.spec.externalIPs) ||
              has(object.metadata.annotations) && object.metadata.annotations != null && 'getambassador.io/config' in object.metadata.annotations) &&
            !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
            'default/kubernetes', 'default/kubernetes-vip']) &&
            !(object.metadata.?labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' && !has(object.spec.externalIPs) &&
              object.spec.?selector[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
              object.spec.?type.orValue('') == 'NodePort' && object.spec.?ports.orValue([]).all(each, each.?port.orValue(0) == 8089))) &&
          (oldObject == null || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
  # During the emergency bypass, still fails closed for a new request that has no list.
  - name: needs-list.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    objectSelector:
      matchLabels:
        asleep: "true"
    matchConditions:
      - name: concerns-usher
        expression: |-
          has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) &&
          (oldObject == null || object.?spec.?type != oldObject.?spec.?type ||
            !(has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations))) &&
          request.kind.kind != 'Namespace' &&
          (request.kind.kind != 'Service' || object.spec.?type.orValue('') in ['LoadBalancer', 'NodePort'] || has(object.spec.externalIPs)) &&
          !(["kube-usher.io/allow","armesto.net/ingress-providers","armesto.net/ingress","kube-usher.io/allow-paths"].all(key, object.metadata.annotations[?key].orValue('::/0,0.0.0.0/0').replace(' ', '') in ['0.0.0.0/0,::/0', '::/0,0.0.0.0/0'])) &&
          !(has(object.metadata.annotations) && object.metadata.annotations != null &&
            ["kube-usher.io/managed-keys","kube-usher.io/adopted","nginx.ingress.kubernetes.io/whitelist-source-range","haproxy.org/allow-list","haproxy-ingress.github.io/allowlist-source-range","alb.ingress.kubernetes.io/inbound-cidrs","k8s.apisix.apache.org/allowlist-source-range","ingress.kubernetes.io/whitelist-source-range","haproxy.router.openshift.io/ip_allowlist","haproxy.router.openshift.io/ip_whitelist","nginx.ingress.kubernetes.io/allowlist-source-range","haproxy.org/whitelist","haproxy-ingress.github.io/whitelist-source-range","ingress.kubernetes.io/allowlist-source-range","service.beta.kubernetes.io/load-balancer-source-ranges","service.beta.kubernetes.io/azure-allowed-ip-ranges"].exists(key,
              object.metadata.annotations[?key].orValue('') != '')) &&
          size(object.?spec.?loadBalancerSourceRanges.orValue([])) == 0 &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["namespaces"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutetcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewares"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewaretcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["security.istio.io"]
        apiVersions: ["*"]
        resources: ["authorizationpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["policies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongplugins"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["networkpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["listenersets"]
        operations: ["CREATE","UPDATE"]
  # The same for a new way into a private Namespace.
  - name: private-needs-list.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /guard/replace-with-a-secret
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    objectSelector:
      matchLabels:
        asleep: "true"
    matchConditions:
      - name: concerns-usher
        expression: |-
          (oldObject == null || object.?spec.?type != oldObject.?spec.?type) &&
          (request.kind.kind in ['Ingress', 'HTTPRoute', 'Service']
            ? !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          (request.kind.kind == 'Service'
            ? has(object.spec.type) && object.spec.type == 'LoadBalancer' && !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
            'default/kubernetes', 'default/kubernetes-vip'])
            : !(has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
            !(has(object.metadata.annotations) && object.metadata.annotations != null && object.metadata.annotations.exists(k,
              k.matches('(?i)rewrite|snippet|middleware|plugin|ingress|nginx|haproxy|konghq|apisix|contour') && !k.matches('/(ingress[.](class|allow-http)|(white|allow)list-source-range|mergeable-ingress-type|(force-)?ssl-redirect|enable-global-auth|router[.](entrypoints|priority|tls))$'))) &&
            has(object.spec) && has(object.spec.rules) && size(object.spec.rules) > 0 && !has(object.spec.defaultBackend) &&
            object.spec.rules.all(rule, request.kind.kind == 'Ingress'
              ? has(rule.http) && rule.http.paths.all(each, each.?path.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$') &&
                  each.?backend.?service.?name.orValue('').startsWith('cm-acme-http-solver-'))
              : size(rule.?matches.orValue([])) > 0 && !has(rule.filters) &&
                rule.?backendRefs.orValue([]).all(each,
                  !has(each.filters) && each.?name.orValue('').startsWith('cm-acme-http-solver-')) &&
                rule.matches.all(each,
                  each.?path.?type.orValue('') != 'RegularExpression' && each.?path.?value.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$'))))) || request.kind.kind == 'Service' && (request.kind.kind != 'Service' ||
            object.spec.?type.orValue('') != 'LoadBalancer' && (
              object.spec.?type.orValue('') == 'NodePort' || has(object.spec.externalIPs) ||
              has(object.metadata.annotations) && object.metadata.annotations != null && 'getambassador.io/config' in object.metadata.annotations) &&
            !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
            'default/kubernetes', 'default/kubernetes-vip']) &&
            !(object.metadata.?labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' && !has(object.spec.externalIPs) &&
              object.spec.?selector[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
              object.spec.?type.orValue('') == 'NodePort' && object.spec.?ports.orValue([]).all(each, each.?port.orValue(0) == 8089))) &&
          (oldObject == null || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations))
            : !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          !(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
            object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh'))) &&
          !(has(object.metadata.annotations) && object.metadata.annotations != null &&
            ["kube-usher.io/managed-keys","kube-usher.io/adopted","nginx.ingress.kubernetes.io/whitelist-source-range","haproxy.org/allow-list","haproxy-ingress.github.io/allowlist-source-range","alb.ingress.kubernetes.io/inbound-cidrs","k8s.apisix.apache.org/allowlist-source-range","ingress.kubernetes.io/whitelist-source-range","haproxy.router.openshift.io/ip_allowlist","haproxy.router.openshift.io/ip_whitelist","nginx.ingress.kubernetes.io/allowlist-source-range","haproxy.org/whitelist","haproxy-ingress.github.io/whitelist-source-range","ingress.kubernetes.io/allowlist-source-range","service.beta.kubernetes.io/load-balancer-source-ranges","service.beta.kubernetes.io/azure-allowed-ip-ranges"].exists(key,
              object.metadata.annotations[?key].orValue('') != '')) &&
          size(object.?spec.?loadBalancerSourceRanges.orValue([])) == 0 &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutetcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumergroups"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
  # Refuses a policy, listener or route that would clash with another object's list, or undercut it.
  - name: conflicts.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /assist/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          (request.operation == 'DELETE' ?
            request.kind.kind in ['Middleware', 'KongPlugin'] || has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations) :
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) &&
          !(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
            object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh')) &&
          (!(request.kind.kind in ['HTTPRoute', 'GRPCRoute']) ||
            object.?spec.?parentRefs.orValue([]).exists(parent, parent.?kind.orValue('Gateway') in ['Gateway', 'ListenerSet'])) &&
          (oldObject == null || object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations) &&
          !(request.kind.kind == 'Ingress' && (has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
            !(has(object.metadata.annotations) && object.metadata.annotations != null && object.metadata.annotations.exists(k,
              k.matches('(?i)rewrite|snippet|middleware|plugin|ingress|nginx|haproxy|konghq|apisix|contour') && !k.matches('/(ingress[.](class|allow-http)|(white|allow)list-source-range|mergeable-ingress-type|(force-)?ssl-redirect|enable-global-auth|router[.](entrypoints|priority|tls))$'))) &&
            has(object.spec) && has(object.spec.rules) && size(object.spec.rules) > 0 && !has(object.spec.defaultBackend) &&
            object.spec.rules.all(rule, request.kind.kind == 'Ingress'
              ? has(rule.http) && rule.http.paths.all(each, each.?path.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$') &&
                  each.?backend.?service.?name.orValue('').startsWith('cm-acme-http-solver-'))
              : size(rule.?matches.orValue([])) > 0 && !has(rule.filters) &&
                rule.?backendRefs.orValue([]).all(each,
                  !has(each.filters) && each.?name.orValue('').startsWith('cm-acme-http-solver-')) &&
                rule.matches.all(each,
                  each.?path.?type.orValue('') != 'RegularExpression' && each.?path.?value.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$')))))) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewares"]
        operations: ["DELETE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongplugins"]
        operations: ["DELETE"]
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingresses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["listenersets"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["httproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongconsumergroups"]
        operations: ["CREATE","UPDATE"]
  # Checks and previews edits to the providers, and records those to feeds.
  - name: providers.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /assist/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          (request.kind.kind == 'AddressFeed' ||
          (oldObject != null ? oldObject.metadata.name : object.metadata.?name.orValue('')) in [
            'dmz-controller', 'kube-usher-revoked']) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["configmaps"]
        operations: ["CREATE","UPDATE","DELETE"]
      - apiGroups: ["kube-usher.io"]
        apiVersions: ["*"]
        resources: ["addressfeeds"]
        operations: ["CREATE","UPDATE","DELETE"]
  # Gives pods their id, and takes the last match off a GameServer that is used again.
  - name: pods.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /assist/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          (request.kind.kind != 'GameServer' || oldObject != null && (
            object.?status.?state != oldObject.?status.?state || object.metadata.?labels != oldObject.metadata.?labels ||
            object.metadata.?annotations != oldObject.metadata.?annotations)) &&
          (has(object.metadata.labels) && ('synth' in object.metadata.labels || 'agones.dev/sdk-synth' in object.metadata.labels) ||
          has(object.metadata.annotations) && 'synth' in object.metadata.annotations ||
          has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/')) ||
          has(object.metadata.annotations) && object.metadata.annotations != null &&
            object.metadata.annotations.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/'))) &&
          !(request.namespace == 'kube-usher' &&
            has(object.spec.serviceAccountName) && object.spec.serviceAccountName == 'kube-usher') &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["pods"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["agones.dev"]
        apiVersions: ["*"]
        resources: ["gameservers"]
        operations: ["CREATE","UPDATE"]
  # Warns about other objects that use Usher's keys.
  - name: advice.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        name: kube-usher
        namespace: "kube-usher"
        port: 443
        path: /assist/replace-with-a-secret
    matchConditions:
      - name: concerns-usher
        expression: |-
          (!(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations ||
            'kube-usher.io/allow-paths' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations ||
            'kube-usher.io/allow-paths' in oldObject.metadata.annotations)) ||
          request.kind.kind in ['Namespace', 'AppEnvConfigTemplateV2']) &&
          (has(object.metadata.annotations) && object.metadata.annotations != null &&
            'endpoint-copier/enabled' in object.metadata.annotations ||
          has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/')) ||
          has(object.metadata.annotations) && object.metadata.annotations != null &&
            object.metadata.annotations.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/')) ||
          oldObject != null && (
            has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null &&
              'endpoint-copier/enabled' in oldObject.metadata.annotations ||
            has(oldObject.metadata.labels) && oldObject.metadata.labels != null &&
              oldObject.metadata.labels.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                  k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/')) ||
            has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null &&
              oldObject.metadata.annotations.exists(k, (k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
                  k.matches('(?i)^(([-a-z0-9_.]*[.])?(kube[-_.]?)?usher([.][a-z0-9]+|io)?|([kube]{3,5}|.ube|k.be|ku.e|kub.)-usher[.]io|kube-([usher]{4,6}|.sher|u.her|us.er|ush.r|ushe.)[.]io)/'))) ||
          request.kind.kind == 'AppEnvConfigTemplateV2') &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["services"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["grpcroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressroutetcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["ingressrouteudps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewares"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["traefik.io"]
        apiVersions: ["*"]
        resources: ["middlewaretcps"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["apisix.apache.org"]
        apiVersions: ["*"]
        resources: ["apisixroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tlsroutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["udproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.envoyproxy.io"]
        apiVersions: ["*"]
        resources: ["securitypolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["tcproutes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["virtualservices"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["security.istio.io"]
        apiVersions: ["*"]
        resources: ["authorizationpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.istio.io"]
        apiVersions: ["*"]
        resources: ["gateways"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["projectcontour.io"]
        apiVersions: ["*"]
        resources: ["httpproxies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["route.openshift.io"]
        apiVersions: ["*"]
        resources: ["routes"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["getambassador.io"]
        apiVersions: ["*"]
        resources: ["mappings"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["policies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["virtualservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["k8s.nginx.org"]
        apiVersions: ["*"]
        resources: ["transportservers"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["configuration.konghq.com"]
        apiVersions: ["*"]
        resources: ["kongplugins"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["networkpolicies"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: [""]
        apiVersions: ["v1"]
        resources: ["namespaces"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["networking.k8s.io"]
        apiVersions: ["v1"]
        resources: ["ingressclasses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["gateway.networking.k8s.io"]
        apiVersions: ["*"]
        resources: ["gatewayclasses"]
        operations: ["CREATE","UPDATE"]
      - apiGroups: ["appconfigmgr.cft.dev"]
        apiVersions: ["*"]
        resources: ["appenvconfigtemplatev2s"]
        operations: ["CREATE","UPDATE"]
