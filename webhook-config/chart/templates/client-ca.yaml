{{- if and (include "usher.hasWebhook" .) .Values.webhook.clientCA }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: kube-usher-client-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
data:
  ca.crt: {{ quote .Values.webhook.clientCA }}
{{- end }}
