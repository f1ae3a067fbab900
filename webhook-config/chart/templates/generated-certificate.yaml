{{- if and (include "usher.hasWebhook" .) (eq (include "usher.certificateSource" .) "generated") }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "usher.secretName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- include "usher.generatedCertificate" . | fromJson | toYaml | nindent 2 }}
{{- end }}
