# Rendered from the chart by `npm run manifests`. Change the chart, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # It holds the cluster-wide providers.
    helm.sh/resource-policy: keep
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kube-usher
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  - apiGroups: ['']
    resources: ['configmaps']
    resourceNames: ['dmz-controller']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['']
    resources: ['endpoints']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  - apiGroups: ['']
    resources: ['namespaces']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['']
    resources: ['pods']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['']
    resources: ['services']
    verbs: ['get', 'list', 'watch', 'patch', 'create', 'delete']
  - apiGroups: ['agones.dev']
    resources: ['gameservers']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['apiextensions.k8s.io']
    resources: ['customresourcedefinitions']
    resourceNames: ['securitypolicies.gateway.envoyproxy.io']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['apisix.apache.org']
    resources: ['apisixroutes']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['appconfigmgr.cft.dev']
    resources: ['appenvconfigtemplatev2s/status']
    verbs: ['patch']
  - apiGroups: ['appconfigmgr.cft.dev']
    resources: ['appenvconfigtemplatev2s']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['configuration.konghq.com']
    resources: ['kongplugins']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['discovery.k8s.io']
    resources: ['endpointslices']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  - apiGroups: ['eks.amazonaws.com']
    resources: ['ingressclassparams']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['elbv2.k8s.aws']
    resources: ['ingressclassparams']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.envoyproxy.io']
    resources: ['securitypolicies']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['gatewayclasses']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['gateways']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['grpcroutes']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['httproutes']
    verbs: ['get', 'list', 'watch', 'patch', 'create', 'delete']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['listenersets']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['referencegrants']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['tcproutes']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['tlsroutes']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['gateway.networking.k8s.io']
    resources: ['udproutes']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['getambassador.io']
    resources: ['mappings']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['k8s.nginx.org']
    resources: ['policies']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['k8s.nginx.org']
    resources: ['transportservers']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['k8s.nginx.org']
    resources: ['virtualservers']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['kube-usher.io']
    resources: ['addressfeeds/status']
    verbs: ['patch']
  - apiGroups: ['kube-usher.io']
    resources: ['addressfeeds']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['networking.istio.io']
    resources: ['gateways']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['networking.istio.io']
    resources: ['virtualservices']
    verbs: ['get', 'list', 'watch', 'patch', 'create', 'delete']
  - apiGroups: ['networking.k8s.io']
    resources: ['ingressclasses']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['networking.k8s.io']
    resources: ['ingresses']
    verbs: ['get', 'list', 'watch', 'patch', 'create', 'delete']
  - apiGroups: ['networking.k8s.io']
    resources: ['networkpolicies']
    verbs: ['get', 'list', 'watch', 'patch', 'create', 'delete']
  - apiGroups: ['projectcontour.io']
    resources: ['httpproxies']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['route.openshift.io']
    resources: ['routes']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['security.istio.io']
    resources: ['authorizationpolicies']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  - apiGroups: ['traefik.io']
    resources: ['ingressroutes']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['traefik.io']
    resources: ['ingressroutetcps']
    verbs: ['get', 'list', 'watch', 'patch']
  - apiGroups: ['traefik.io']
    resources: ['ingressrouteudps']
    verbs: ['get', 'list', 'watch']
  - apiGroups: ['traefik.io']
    resources: ['middlewares']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  - apiGroups: ['traefik.io']
    resources: ['middlewaretcps']
    verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete']
  # OpenShift asks for these before it stores endpoints with pod addresses. Elsewhere they grant nothing.
  - apiGroups: ['']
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
    app.kubernetes.io/version: '0.2.0'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-usher
subjects:
  - kind: ServiceAccount
    name: kube-usher
    namespace: 'kube-usher'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kube-usher
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kube-usher
subjects:
  - kind: ServiceAccount
    name: kube-usher
    namespace: 'kube-usher'
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kube-usher-selfsigned
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kube-usher
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  ca:
    secretName: kube-usher-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kube-usher-ca
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
        app.kubernetes.io/version: 0.2.0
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
          image: 'localhost/kube-usher:0.2.0'
          imagePullPolicy: IfNotPresent
          args:
            - run
            - '--allowed-route-annotations=cert-manager.io/*,nginx.ingress.kubernetes.io/proxy-*-timeout'
            - '--allowed-service-types=ClusterIP'
            - '--cluster-domain=cluster.local'
            - '--default-endpoint-name=kubernetes'
            - '--default-endpoint-namespace=default'
            - '--default-route=emissary'
            - '--deny-all-range=192.0.2.0/32'
            - '--features=allowlist,pods,routes,apps,endpoints'
            - '--health-probe-bind-address=:8081'
            - '--istio-root-namespace=istio-system'
            - '--log-level=info'
            - '--managed-endpoint-name=kubernetes-vip'
            - '--managed-endpoint-namespace=default'
            - '--metrics-bind-address=:8080'
            - '--providers-configmap=dmz-controller'
            - '--shutdown-delay=5s'
            - '--watch-timeout=30s'
            - '--webhook-bind-address=:9443'
            - '--webhook-cert-path=/etc/usher/certs'
            - '--leader-elect'
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          startupProbe:
            httpGet: { path: /healthz, port: health }
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: { path: /readyz, port: health }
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
              mountPath: '/etc/usher/certs'
              readOnly: true
      volumes:
        - name: certificate
          secret:
            secretName: 'kube-usher-tls'
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kube-usher
  namespace: 'kube-usher'
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  maxUnavailable: 1
  # A pod that is not ready serves nobody, and must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kube-usher
---
# A route whose policy object is missing or edited is open. That goes for the garbage collector too, which can delete a
# policy object before its route. Usher deletes each one once its route has gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-objects
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
        ['kube-usher.io/source', 'kube-usher.io/pending-write', 'istio.io/dry-run'].all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      messageExpression: |-
        'Usher keeps the allowlist of ' + oldObject.metadata.annotations['kube-usher.io/source'] +
        ' here; change its kube-usher.io/allow, or delete it, and Usher will follow'
---
# Traefik joins a namespace and a name, and folds all punctuation into one dash. An object whose name differs from one of
# Usher's only in punctuation could take its place.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-names
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
        !(request.namespace + '-' + object.metadata.name).matches('usher[-.]+allow[-.].*[-.][0-9a-f]{10}$')
      reason: Forbidden
      message: The name could be mistaken for that of a policy object of Usher's; choose one without usher-allow
---
# The entry that sees these objects fails open, since most private Namespaces only need a warning. Under a limit they must
# be refused in any case. What an object had before the write stays allowed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-limits
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          # Selectors cannot ignore letter case.
          values:
            [
              'true',
              'truE',
              'trUe',
              'trUE',
              'tRue',
              'tRuE',
              'tRUe',
              'tRUE',
              'True',
              'TruE',
              'TrUe',
              'TrUE',
              'TRue',
              'TRuE',
              'TRUe',
              'TRUE',
            ]
    resourceRules:
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressrouteudps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['apisix.apache.org']
        apiVersions: ['*']
        resources: ['apisixroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['services']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tcproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tlsroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['udproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['getambassador.io']
        apiVersions: ['*']
        resources: ['mappings']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['virtualservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['transportservers']
        operations: ['CREATE', 'UPDATE']
  matchConditions:
    - name: not-the-endpoint-pair
      expression: |-
        request.kind.kind != 'Service' || !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
          'default/kubernetes', 'default/kubernetes-vip'])
  variables:
    - name: limit
      expression: |-
        has(namespaceObject.metadata.annotations) && 'kube-usher.io/allow-at-most' in namespaceObject.metadata.annotations
    - name: servesOnlyMesh
      expression: |-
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
        !variables.limit || request.kind.kind != 'Service' ||
        ['getambassador.io/config', 'haproxy-ingress.github.io/allowlist-source-range', 'ingress.kubernetes.io/allowlist-source-range'].all(key,
          !object.metadata.?annotations[?key].hasValue() ||
          oldObject != null && object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      message: "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: Emissary's Mappings and HAProxy's list on a Service go around it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-policy-objects
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  policyName: kube-usher-policy-objects
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-policy-names
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  policyName: kube-usher-policy-names
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-limits
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
spec:
  policyName: kube-usher-limits
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kube-usher
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
  annotations:
    admissions.enforcer/disabled: 'true'
    cert-manager.io/inject-ca-from: kube-usher/kube-usher
webhooks:
  # Ingresses, HTTPRoutes and Services that ask for an allowlist, before or after the change.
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
        namespace: 'kube-usher'
        port: 443
        path: /guard
    matchConditions:
      - name: concerns-usher
        expression: |-
          ((has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) ||
          request.kind.kind != 'Service' && (
            has(object.metadata.labels) && object.metadata.labels != null &&
              object.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
            has(object.metadata.annotations) && object.metadata.annotations != null &&
              object.metadata.annotations.exists(k, k.startsWith('kube-usher.io/') && !(k in [
                'kube-usher.io/dialect', 'kube-usher.io/source', 'kube-usher.io/generated-keys', 'kube-usher.io/claim'])))) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['networking.k8s.io']
        apiVersions: ['v1']
        resources: ['ingresses']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['httproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['services']
        operations: ['CREATE', 'UPDATE']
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
        namespace: 'kube-usher'
        port: 443
        path: /guard
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          # Selectors cannot ignore letter case.
          values:
            [
              'true',
              'truE',
              'trUe',
              'trUE',
              'tRue',
              'tRuE',
              'tRUe',
              'tRUE',
              'True',
              'TruE',
              'TrUe',
              'TrUE',
              'TRue',
              'TRuE',
              'TRUe',
              'TRUE',
            ]
    matchConditions:
      - name: concerns-usher
        expression: |-
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) &&
          (request.kind.kind == 'Service'
            ? has(object.spec.type) && object.spec.type == 'LoadBalancer' && !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
            'default/kubernetes', 'default/kubernetes-vip'])
            : !(has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels[?'acme.cert-manager.io/http01-solver'].orValue('') == 'true' &&
            has(object.spec) && has(object.spec.rules) && size(object.spec.rules) > 0 && !has(object.spec.defaultBackend) &&
            object.spec.rules.all(rule, request.kind.kind == 'Ingress'
              ? has(rule.http) && rule.http.paths.all(each, each.?path.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$'))
              : size(rule.?matches.orValue([])) > 0 && rule.matches.all(each,
                  each.?path.?type.orValue('') != 'RegularExpression' && each.?path.?value.orValue('').matches('^/[.]well-known/acme-challenge/[-_A-Za-z0-9]+$'))))) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['networking.k8s.io']
        apiVersions: ['v1']
        resources: ['ingresses']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['httproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['services']
        operations: ['CREATE', 'UPDATE']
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
        namespace: 'kube-usher'
        port: 443
        path: /protect
    matchConditions:
      - name: concerns-usher
        expression: |-
          (has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['grpcroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutetcps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressrouteudps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['middlewares']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['middlewaretcps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['apisix.apache.org']
        apiVersions: ['*']
        resources: ['apisixroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tcproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tlsroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['udproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.envoyproxy.io']
        apiVersions: ['*']
        resources: ['securitypolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['virtualservices']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['security.istio.io']
        apiVersions: ['*']
        resources: ['authorizationpolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['projectcontour.io']
        apiVersions: ['*']
        resources: ['httpproxies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['route.openshift.io']
        apiVersions: ['*']
        resources: ['routes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['getambassador.io']
        apiVersions: ['*']
        resources: ['mappings']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['policies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['virtualservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['transportservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['configuration.konghq.com']
        apiVersions: ['*']
        resources: ['kongplugins']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.k8s.io']
        apiVersions: ['v1']
        resources: ['networkpolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['listenersets']
        operations: ['CREATE', 'UPDATE']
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
        namespace: 'kube-usher'
        port: 443
        path: /protect
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          # Selectors cannot ignore letter case.
          values:
            [
              'true',
              'truE',
              'trUe',
              'trUE',
              'tRue',
              'tRuE',
              'tRUe',
              'tRUE',
              'True',
              'TruE',
              'TrUe',
              'TrUE',
              'TRue',
              'TRuE',
              'TRUe',
              'TRUE',
            ]
    matchConditions:
      - name: concerns-usher
        expression: |-
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) &&
          !(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
            object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh')) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
            object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['grpcroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutetcps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['virtualservices']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['projectcontour.io']
        apiVersions: ['*']
        resources: ['httpproxies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['route.openshift.io']
        apiVersions: ['*']
        resources: ['routes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.envoyproxy.io']
        apiVersions: ['*']
        resources: ['securitypolicies']
        operations: ['CREATE', 'UPDATE']
  # Warns about the ways into a private Namespace that no list closes.
  - name: private-advice.kube-usher.io
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        name: kube-usher
        namespace: 'kube-usher'
        port: 443
        path: /assist
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          # Selectors cannot ignore letter case.
          values:
            [
              'true',
              'truE',
              'trUe',
              'trUE',
              'tRue',
              'tRuE',
              'tRUe',
              'tRUE',
              'True',
              'TruE',
              'TrUe',
              'TrUE',
              'TRue',
              'TRuE',
              'TRUe',
              'TRUE',
            ]
    matchConditions:
      - name: concerns-usher
        expression: |-
          (request.kind.kind != 'Service' ||
            object.spec.?type.orValue('') != 'LoadBalancer' && (
              object.spec.?type.orValue('') == 'NodePort' || has(object.spec.externalIPs) ||
              has(object.metadata.annotations) && object.metadata.annotations != null && 'getambassador.io/config' in object.metadata.annotations)) &&
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressrouteudps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['apisix.apache.org']
        apiVersions: ['*']
        resources: ['apisixroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['services']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tcproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tlsroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['udproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['getambassador.io']
        apiVersions: ['*']
        resources: ['mappings']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['virtualservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['transportservers']
        operations: ['CREATE', 'UPDATE']
  # Refuses a policy, listener or route that would clash with another object's list.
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
        namespace: 'kube-usher'
        port: 443
        path: /assist
    matchConditions:
      - name: concerns-usher
        expression: |-
          !(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) &&
          !(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
            object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh')) &&
          (!(request.kind.kind in ['HTTPRoute', 'GRPCRoute']) ||
            object.?spec.?parentRefs.orValue([]).exists(parent, parent.?kind.orValue('Gateway') in ['Gateway', 'ListenerSet'])) &&
          (oldObject == null || object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels) &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['gateway.envoyproxy.io']
        apiVersions: ['*']
        resources: ['securitypolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['listenersets']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['httproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['grpcroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['virtualservices']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['projectcontour.io']
        apiVersions: ['*']
        resources: ['httpproxies']
        operations: ['CREATE', 'UPDATE']
  # Checks and previews edits to the providers.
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
        namespace: 'kube-usher'
        port: 443
        path: /assist
    matchConditions:
      - name: concerns-usher
        expression: |-
          (oldObject != null
            ? oldObject.metadata.name == 'dmz-controller'
            : has(object.metadata.name) && object.metadata.name == 'dmz-controller') &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['configmaps']
        operations: ['CREATE', 'UPDATE', 'DELETE']
  # Gives pods their id.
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
        namespace: 'kube-usher'
        port: 443
        path: /assist
    matchConditions:
      - name: concerns-usher
        expression: |-
          (has(object.metadata.labels) && 'synth' in object.metadata.labels ||
          has(object.metadata.annotations) && 'synth' in object.metadata.annotations ||
          has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
          has(object.metadata.annotations) && object.metadata.annotations != null &&
            object.metadata.annotations.exists(k, k.startsWith('kube-usher.io/'))) &&
          !(request.namespace == 'kube-usher' &&
            has(object.spec.serviceAccountName) && object.spec.serviceAccountName == 'kube-usher') &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['pods']
        operations: ['CREATE', 'UPDATE']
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
        namespace: 'kube-usher'
        port: 443
        path: /assist
    matchConditions:
      - name: concerns-usher
        expression: |-
          (!(has(object.metadata.annotations) && object.metadata.annotations != null && (
            'kube-usher.io/allow' in object.metadata.annotations ||
            'kube-usher.io/managed-keys' in object.metadata.annotations ||
            'armesto.net/ingress-providers' in object.metadata.annotations ||
            'armesto.net/ingress' in object.metadata.annotations) ||
          oldObject != null && has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null && (
            'kube-usher.io/allow' in oldObject.metadata.annotations ||
            'kube-usher.io/managed-keys' in oldObject.metadata.annotations ||
            'armesto.net/ingress-providers' in oldObject.metadata.annotations ||
            'armesto.net/ingress' in oldObject.metadata.annotations)) ||
          request.kind.kind in ['Namespace', 'AppEnvConfigTemplateV2']) &&
          (has(object.metadata.annotations) && object.metadata.annotations != null &&
            'endpoint-copier/enabled' in object.metadata.annotations ||
          has(object.metadata.labels) && object.metadata.labels != null &&
            object.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
          has(object.metadata.annotations) && object.metadata.annotations != null &&
            object.metadata.annotations.exists(k, k.startsWith('kube-usher.io/')) ||
          oldObject != null && (
            has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null &&
              'endpoint-copier/enabled' in oldObject.metadata.annotations ||
            has(oldObject.metadata.labels) && oldObject.metadata.labels != null &&
              oldObject.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
            has(oldObject.metadata.annotations) && oldObject.metadata.annotations != null &&
              oldObject.metadata.annotations.exists(k, k.startsWith('kube-usher.io/'))) ||
          request.kind.kind == 'AppEnvConfigTemplateV2') &&
          (oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
          request.userInfo.username != 'system:serviceaccount:kube-usher:kube-usher'
    rules:
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['services']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['grpcroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressroutetcps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['ingressrouteudps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['middlewares']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['traefik.io']
        apiVersions: ['*']
        resources: ['middlewaretcps']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['apisix.apache.org']
        apiVersions: ['*']
        resources: ['apisixroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tcproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['tlsroutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.networking.k8s.io']
        apiVersions: ['*']
        resources: ['udproutes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['gateway.envoyproxy.io']
        apiVersions: ['*']
        resources: ['securitypolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['virtualservices']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['security.istio.io']
        apiVersions: ['*']
        resources: ['authorizationpolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.istio.io']
        apiVersions: ['*']
        resources: ['gateways']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['projectcontour.io']
        apiVersions: ['*']
        resources: ['httpproxies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['route.openshift.io']
        apiVersions: ['*']
        resources: ['routes']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['getambassador.io']
        apiVersions: ['*']
        resources: ['mappings']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['policies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['virtualservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['k8s.nginx.org']
        apiVersions: ['*']
        resources: ['transportservers']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['configuration.konghq.com']
        apiVersions: ['*']
        resources: ['kongplugins']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['networking.k8s.io']
        apiVersions: ['v1']
        resources: ['networkpolicies']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['']
        apiVersions: ['v1']
        resources: ['namespaces']
        operations: ['CREATE', 'UPDATE']
      - apiGroups: ['appconfigmgr.cft.dev']
        apiVersions: ['*']
        resources: ['appenvconfigtemplatev2s']
        operations: ['CREATE', 'UPDATE']
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addressfeeds.kube-usher.io
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: '0.2.0'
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
          description: A cluster-wide provider whose addresses Usher fetches from a URL.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: "!self.metadata.name.matches('^([-.0-9]+|include|except|until)$')"
              message: a list would read this name as an address or a keyword; choose another
          properties:
            spec:
              type: object
              required: [url]
              properties:
                url:
                  description: Where the addresses are published. Only HTTPS.
                  type: string
                  maxLength: 2048
                  x-kubernetes-validations:
                    - rule: self.startsWith('https://') && isURL(self) && url(self).getHostname() != ''
                      message: must be a URL that begins with https://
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
                  description: The time between two fetches, such as 30m or 1h30m. At least 5s.
                  type: string
                  default: 1h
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
                      status: { type: string, enum: ['True', 'False', Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
