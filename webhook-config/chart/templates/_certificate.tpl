{{/* Where the serving certificate comes from: cert-manager, generated or existing. */}}
{{- define "usher.certificateSource" -}}
{{- with .Values.certificate }}
{{- if and .generate .existingSecret }}
{{- fail "certificate.generate and certificate.existingSecret exclude each other: set only one" }}
{{- end }}
{{- if .generate }}generated{{ else if .existingSecret }}existing{{ else }}cert-manager{{ end }}
{{- end }}
{{- end }}

{{/* Each source has a name of its own, so that changing the source never takes over another's Secret. */}}
{{- define "usher.secretName" -}}
{{- $generated := eq (include "usher.certificateSource" .) "generated" -}}
{{ .Values.certificate.existingSecret | default ($generated | ternary "kube-usher-generated-tls" "kube-usher-tls") }}
{{- end }}

{{/*
The data of the generated Secret, as JSON: what the cluster holds already, or else a new certificate whose authority's key
is not kept. It is remembered in the root context, because the Secret and every webhook entry must get the same one.
*/}}
{{- define "usher.generatedCertificate" -}}
{{- if not (hasKey . "usherCertificate") }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "usher.secretName" .)).data | default dict }}
{{- if not (all (get $data "ca.crt") (get $data "tls.crt") (get $data "tls.key")) }}
{{- $host := printf "kube-usher.%s.svc" .Release.Namespace }}
{{- $authority := genCA "kube-usher-ca" 3650 }}
{{- $serving := genSignedCert "kube-usher" nil (list $host) 3650 $authority }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $serving.Cert) "tls.key" (b64enc $serving.Key) }}
{{- end }}
{{- $_ := set . "usherCertificate" (pick $data "ca.crt" "tls.crt" "tls.key") }}
{{- end }}
{{- toJson .usherCertificate }}
{{- end }}

{{/* The caBundle of a webhook entry. Empty where cert-manager injects it. */}}
{{- define "usher.caBundle" -}}
{{- $source := include "usher.certificateSource" . }}
{{- if eq $source "generated" }}
{{- get (include "usher.generatedCertificate" . | fromJson) "ca.crt" }}
{{- else if eq $source "existing" }}
{{- required "certificate.existingSecret needs its authority: add --set-file certificate.caBundle=ca.crt" .Values.certificate.caBundle | b64enc }}
{{- end }}
{{- end }}

{{/* The annotations of the webhook configuration, as YAML. Empty if there are none. */}}
{{- define "usher.webhookAnnotations" -}}
{{- $annotations := deepCopy (.Values.webhook.annotations | default dict) }}
{{- if eq (include "usher.certificateSource" .) "cert-manager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/kube-usher" .Release.Namespace) }}
{{- end }}
{{- with $annotations }}{{ toYaml . }}{{ end }}
{{- end }}
