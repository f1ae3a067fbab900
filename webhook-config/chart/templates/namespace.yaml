{{- if .Values.createNamespace }}
{{- $retained := include "usher.retained" . | fromYaml }}
{{- $_ := set $retained.labels "pod-security.kubernetes.io/enforce" (.Values.hostNetwork | ternary "privileged" "restricted") }}
# It holds the cluster-wide providers and the revocations.
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  {{- toYaml $retained | nindent 2 }}
{{- end }}
