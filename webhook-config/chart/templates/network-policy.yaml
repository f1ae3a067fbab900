{{- /* Outgoing traffic stays free: the addresses of the API server and of the feeds are not known here. */}}
{{- $policy := .Values.networkPolicy | default dict }}
{{- if $policy.enabled }}
{{- if .Values.hostNetwork }}
{{- fail "a NetworkPolicy does not apply to pods with hostNetwork: set networkPolicy.enabled=false, and use the nodes' firewall" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if include "usher.hasWebhook" . }}
    - ports: [{protocol: TCP, port: {{ .Values.webhook.port }}}]
      {{- with $policy.webhookFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    - ports: [{protocol: TCP, port: {{ .Values.metrics.port }}}]
      {{- with $policy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    - ports: [{protocol: TCP, port: {{ .Values.health.port }}}]
{{- end }}
