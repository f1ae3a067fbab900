{{/* What all entries share. `path` is guard (fails closed) or assist (fails open); `when` names a CEL template. */}}
{{- define "usher.entry" -}}
{{- $values := .root.Values -}}
name: {{ .name }}.kube-usher.io
admissionReviewVersions: [v1]
sideEffects: None
reinvocationPolicy: IfNeeded
matchPolicy: Equivalent
failurePolicy: {{ eq .path "guard" | ternary "Fail" "Ignore" }}
timeoutSeconds: {{ get $values.webhook (printf "%sTimeoutSeconds" .path) }}
clientConfig:
  service:
    name: kube-usher
    namespace: {{ .root.Release.Namespace | quote }}
    port: 443
    path: /{{ .path }}
  {{- if $values.certificate.existingSecret }}
  caBundle: {{ required "certificate.existingSecret needs its authority: add --set-file certificate.caBundle=ca.crt" $values.certificate.caBundle | b64enc }}
  {{- end }}
matchConditions:
  - name: concerns-usher
    expression: |-
      {{- include .when .root | nindent 6 }} &&
      {{- include "usher.cel.notSkipped" .root | nindent 6 }}
rules:
  {{- include "usher.webhookRules" (dict "root" .root "entry" .name) | trim | nindent 2 }}
{{- end }}

{{- if include "usher.hasWebhook" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  {{- if not .Values.certificate.existingSecret }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/kube-usher
  {{- end }}
webhooks:
  {{- if has "allowlist" .Values.features }}
  # Objects that ask for an allowlist, before or after the change.
  - {{ include "usher.entry" (dict "root" . "name" "allowlist" "path" "guard" "when" "usher.cel.allowlist") | indent 4 | trim }}
  # Objects that take their list from a private Namespace.
  - {{ include "usher.entry" (dict "root" . "name" "private" "path" "guard" "when" "usher.cel.private") | indent 4 | trim }}
    namespaceSelector:
      matchExpressions:
        - key: kube-usher.io/private
          operator: In
          # Selectors cannot ignore letter case.
          values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
                   "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
    objectSelector:
      matchExpressions:
        - key: acme.cert-manager.io/http01-solver
          operator: NotIn
          values: ["true"]
  # Checks and previews edits to the providers.
  - {{ include "usher.entry" (dict "root" . "name" "providers" "path" "assist" "when" "usher.cel.providers") | indent 4 | trim }}
  {{- end }}
  {{- if has "pods" .Values.features }}
  # Gives pods their id.
  - {{ include "usher.entry" (dict "root" . "name" "pods" "path" "assist" "when" "usher.cel.pods") | indent 4 | trim }}
  {{- end }}
  # Warns about other objects that use Usher's keys.
  - {{ include "usher.entry" (dict "root" . "name" "advice" "path" "assist" "when" "usher.cel.advice") | indent 4 | trim }}
{{- end }}
