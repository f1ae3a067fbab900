{{- if or .Values.createNamespace (has "allowlist" .Values.features) }}
# `kubectl delete -f` heeds no annotation. It reaches the Namespace and the feeds' CRD before this policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-retained
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        {{- include "usher.selector" . | nindent 8 }}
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
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-retained") }}
{{- end }}
