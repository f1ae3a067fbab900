{{/* One Usher serves a cluster, so object names are fixed and do not follow the release's name. */}}

{{- define "usher.selector" -}}
app.kubernetes.io/name: kube-usher
{{- end }}

{{- define "usher.labels" -}}
{{ include "usher.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of a namespaced object named kube-usher. It ends with the labels, so that more can follow. */}}
{{- define "usher.metadata" -}}
name: kube-usher
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "usher.labels" . | nindent 2 }}
{{- end }}

{{/* Not empty when a feature needs admission. */}}
{{- define "usher.hasWebhook" -}}
{{ if without .Values.features "endpoints" }}true{{ end }}
{{- end }}

{{- define "usher.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}
