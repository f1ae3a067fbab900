{{/*
The CEL of the webhook entries. The API server runs it on every write of these kinds, and a fail-closed entry refuses
the write if it errors, so every optional field is tested before it is read. Each entry has one condition, because
separate conditions are all evaluated, while `&&` stops at the first false term.
*/}}

{{/* A server-side apply of a custom resource can bring `annotations: null`, for which has() is true. */}}
{{- define "usher.cel.present" -}}
has({{ . }}) && {{ . }} != null
{{- end }}

{{/* Whether `of` ("object" or "oldObject") has one of the annotations `keys`. */}}
{{- define "usher.cel.hasAnnotation" -}}
{{ include "usher.cel.present" (print .of ".metadata.annotations") }} && (
  {{- range $i, $key := .keys }}{{ if $i }} ||{{ end }}
  '{{ $key }}' in {{ $.of }}.metadata.annotations
  {{- end }})
{{- end }}

{{/* Whether the object, before or after the write, asks for an allowlist or carries one that Usher wrote. */}}
{{- define "usher.cel.asks" -}}
{{- $keys := (.Files.Get "tables.yaml" | fromYaml).keys.asksForList -}}
({{ include "usher.cel.hasAnnotation" (dict "of" "object" "keys" $keys) }} ||
oldObject != null && {{ include "usher.cel.hasAnnotation" (dict "of" "oldObject" "keys" $keys) }})
{{- end }}

{{/* Whether an object has any label or annotation with Usher's prefix. This scans, so it goes after key lookups. */}}
{{- define "usher.cel.hasUsherKey" -}}
{{ include "usher.cel.present" (print . ".metadata.labels") }} &&
  {{ . }}.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
{{ include "usher.cel.present" (print . ".metadata.annotations") }} &&
  {{ . }}.metadata.annotations.exists(k, k.startsWith('kube-usher.io/'))
{{- end }}

{{/* What every entry skips. Only the stored object is believed about deletion: the client writes the new one. */}}
{{- define "usher.cel.notSkipped" -}}
(oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:kube-usher'
{{- end }}

{{/*
A list is all that an Ingress or HTTPRoute can ask for, so a key that does not belong there is a mistyped request, and
goes to the same entry. An entry of its own would double what every write of these kinds spends on conditions.
*/}}
{{- define "usher.cel.allowlist" -}}
({{ include "usher.cel.asks" . }} ||
request.kind.kind != 'Service' && (
  {{ include "usher.cel.present" "object.metadata.labels" }} &&
    object.metadata.labels.exists(k, k.startsWith('kube-usher.io/')) ||
  {{ include "usher.cel.present" "object.metadata.annotations" }} &&
    object.metadata.annotations.exists(k, k.startsWith('kube-usher.io/') && !(k in [
      '{{ join "', '" (.Files.Get "tables.yaml" | fromYaml).keys.withoutRequest }}']))))
{{- end }}

{{- define "usher.cel.private" -}}
(request.kind.kind != 'Service' ||
  has(object.spec.type) && object.spec.type == 'LoadBalancer' &&
  !(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
    '{{ .Values.defaultEndpointNamespace }}/{{ .Values.defaultEndpointName }}', '{{ .Values.managedEndpointNamespace }}/{{ .Values.managedEndpointName }}'])) &&
!{{ include "usher.cel.asks" . }}
{{- end }}

{{/* By the object's name, because the request has none when a whole collection is deleted. */}}
{{- define "usher.cel.providers" -}}
(oldObject != null
  ? oldObject.metadata.name == '{{ .Values.providersConfigmap }}'
  : has(object.metadata.name) && object.metadata.name == '{{ .Values.providersConfigmap }}')
{{- end }}

{{- define "usher.cel.pods" -}}
(has(object.metadata.labels) && 'synth' in object.metadata.labels ||
has(object.metadata.annotations) && 'synth' in object.metadata.annotations ||
{{ include "usher.cel.hasUsherKey" "object" }}) &&
!(request.namespace == '{{ .Release.Namespace }}' &&
  has(object.spec.serviceAccountName) && object.spec.serviceAccountName == 'kube-usher')
{{- end }}

{{- define "usher.cel.wantsAdvice" -}}
{{- if has "endpoints" .features -}}
{{ include "usher.cel.present" (print .object ".metadata.annotations") }} &&
  'endpoint-copier/enabled' in {{ .object }}.metadata.annotations ||
{{ end -}}
{{ include "usher.cel.hasUsherKey" .object }}
{{- end }}

{{/* What asks for a list goes to the first entry. That is tested first, so that such a write pays for no scan. */}}
{{- define "usher.cel.advice" -}}
{{- if has "allowlist" .Values.features -}}
(!{{ include "usher.cel.asks" . }} ||
request.kind.kind in ['Namespace', 'AppEnvConfigTemplateV2']) &&
{{ end -}}
({{ include "usher.cel.wantsAdvice" (dict "object" "object" "features" .Values.features) }} ||
oldObject != null && (
  {{- include "usher.cel.wantsAdvice" (dict "object" "oldObject" "features" .Values.features) | nindent 2 }}) ||
request.kind.kind == 'AppEnvConfigTemplateV2')
{{- end }}
