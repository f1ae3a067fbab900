{{/* The API server enforces these policies by itself, so they also hold while Usher is down. */}}

{{- define "usher.policyBinding" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .name }}
  labels:
    {{- include "usher.labels" .root | nindent 4 }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
{{- end }}

{{- if has "allowlist" .Values.features }}
{{- $tables := .Files.Get "tables.yaml" | fromYaml }}
# A route whose policy object is missing or edited is open. That goes for the garbage collector too, which can delete a
# policy object before its route. Usher deletes each one once its route has gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-objects
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        app.kubernetes.io/managed-by: kube-usher
    resourceRules:
      {{- toYaml $tables.policyObjects.rules | nindent 6 }}
  matchConditions:
    - name: generated-by-usher
      expression: |-
        {{ include "usher.cel.notUsher" . }} &&
        oldObject.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        oldObject.metadata.?annotations[?'kube-usher.io/source'].hasValue()
  validations:
    - expression: |-
        has(namespaceObject.metadata.deletionTimestamp) ||
        object != null && object.?spec == oldObject.?spec &&
        object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        ['{{ join "', '" $tables.policyObjects.annotations }}'].all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      messageExpression: |-
        'Usher keeps the allowlist of ' + oldObject.metadata.annotations['kube-usher.io/source'] +
        ' here; change its kube-usher.io/allow, or delete it, and Usher will follow'
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-policy-objects") }}
---
# Traefik joins a namespace and a name, and folds all punctuation into one dash. An object whose name differs from one of
# Usher's only in punctuation could take its place.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-names
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $tables.policyObjects.rules }}
      {{- set (deepCopy .) "operations" (list "CREATE") | list | toYaml | nindent 6 }}
      {{- end }}
  validations:
    - expression: |-
        object.metadata.name.matches('^usher-allow(-[a-z0-9]+)+$') ||
        !(request.namespace + '-' + object.metadata.name).matches('usher[-.]+allow[-.].*[-.][0-9a-f]{10}$')
      reason: Forbidden
      message: The name could be mistaken for that of a policy object of Usher's; choose one without usher-allow
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-policy-names") }}
---
# The entry that sees these objects fails open, since most private Namespaces only need a warning. Under a limit they must
# be refused in any case. What an object had before the write stays allowed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-limits
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "usher.privateNamespaces" . | nindent 4 }}
    resourceRules:
      {{- include "usher.webhookRules" (dict "root" . "entry" "private-advice") | trim | nindent 6 }}
  matchConditions:
    - name: not-the-endpoint-pair
      expression: |-
        request.kind.kind != 'Service' || !{{ include "usher.cel.isEndpointPair" . | indent 8 | trim }}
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
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-limits") }}
{{- end }}
