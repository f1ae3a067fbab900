{{- $lists := (.Files.Get "tables.yaml" | fromYaml).lists -}}
# On a built-in kind, a write to these subresources stores labels and annotations too, and no webhook entry sees it.
# Controllers keep records of their own that way, so only the keys that decide who gets in are held.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-status
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [services/status, namespaces/status, namespaces/finalize{{ if has "pods" .Values.features }}, pods/status{{ end }}]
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
        [oldObject, object].map(o, {{ include "usher.cel.mapAt" "o.metadata.annotations" }})
    - name: labels
      expression: |-
        [oldObject, object].map(o, {{ include "usher.cel.mapAt" "o.metadata.labels" }})
    - name: changed
      expression: |-
        {{- range $i, $map := list "annotations" "labels" }}{{ if $i }} +{{ end }}
        variables.{{ $map }}[0].filter(key, variables.{{ $map }}[1][?key] != variables.{{ $map }}[0][?key]) +
        variables.{{ $map }}[1].filter(key, !(key in variables.{{ $map }}[0]))
        {{- end }}
    - name: concernsUsher
      expression: |-
        variables.annotations[0].exists(key, {{ toJson $lists.ownKeys }}.exists(own, key == own || own.endsWith('/') && key.startsWith(own))) ||
        {{- include "usher.cel.inPrivateNamespace" . | nindent 8 }}
    - name: held
      expression: |-
        variables.changed.filter(key,
          {{ toJson $lists.ownKeys }}.exists(own, key == own || own.endsWith('/') && key.startsWith(own)) ||
          variables.concernsUsher && (
            key in {{ concat $lists.annotations (list "app.kubernetes.io/managed-by" "acme.cert-manager.io/http01-solver" "getambassador.io/config") | toJson }} ||
            {{ toJson $lists.controllerKeys }}.exists(start, key.startsWith(start))))
  validations:
    - expression: size(variables.held) == 0
      reason: Forbidden
      messageExpression: |-
        string(variables.held[0]) + ' cannot be changed through ' + request.subResource + '; write the ' + request.kind.kind + ' itself'
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-status") }}
