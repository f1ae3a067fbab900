{{- if has "allowlist" .Values.features }}
{{- $tables := .Files.Get "tables.yaml" | fromYaml }}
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
        !(request.namespace + '-' + object.metadata.name).matches('usher[-.]+allow[-.].*[-.][0-9a-f]{10}([-.]+(proxies|clients))?$')
      reason: Forbidden
      message: The name could be mistaken for that of a policy object of Usher's; choose one without usher-allow
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-policy-names") }}
{{- end }}
