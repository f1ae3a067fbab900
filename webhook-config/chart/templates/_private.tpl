{{/* Which Namespaces are private. This says the same as `requestOf` in Usher's code. */}}

{{/* The flags for privateByDefault, as a JSON object. */}}
{{- define "usher.privateFlags" -}}
{{- $flags := dict }}
{{- $default := .Values.privateByDefault }}
{{- if $default.enabled }}
{{- if not (has "allowlist" .Values.features) }}{{ fail "privateByDefault needs allowlist among the features" }}{{ end }}
{{- $_ := set $flags "private-by-default" ($default.allow | default "" | trim |
  required "privateByDefault.allow must name providers or addresses, such as office; 192.0.2.0/32 admits nobody") }}
{{- with $default.except }}{{ $_ := set $flags "private-except" (join "," .) }}{{ end }}
{{- else if not (kindIs "bool" $default.enabled) }}
{{- /* Leaving a value out must not leave the cluster open, or open it again. */}}
{{- if or $default.allow $default.except }}
{{- fail "privateByDefault closes nothing until you set privateByDefault.enabled to true; set it to false to leave it off" }}
{{- end }}
{{- $installed := lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "kube-usher" }}
{{- if dig "metadata" "annotations" "kube-usher.io/private-by-default" "" $installed }}
{{- fail "privateByDefault is on in this cluster, and missing from these values; pass it again, as --reset-then-reuse-values does, or set privateByDefault.enabled to false to open what it closed" }}
{{- end }}
{{- end }}
{{- toJson $flags }}
{{- end }}

{{/* The Namespaces that privateByDefault leaves out, as a JSON list. */}}
{{- define "usher.excepted" -}}
{{ concat (list "kube-system" .Release.Namespace) (.Values.privateByDefault.except | default list) | uniq | toJson }}
{{- end }}

{{/* Terms of a namespaceSelector. Selectors cannot ignore letter case, so they list every spelling. */}}
{{- define "usher.labelledPrivate" -}}
- key: kube-usher.io/private
  operator: In
  values: ["true", "truE", "trUe", "trUE", "tRue", "tRuE", "tRUe", "tRUE",
           "True", "TruE", "TrUe", "TrUE", "TRue", "TRuE", "TRUe", "TRUE"]
{{- end }}

{{- define "usher.notLabelledPublic" -}}
- key: kube-usher.io/private
  operator: NotIn
  values: ["false", "falsE", "falSe", "falSE", "faLse", "faLsE", "faLSe", "faLSE",
           "fAlse", "fAlsE", "fAlSe", "fAlSE", "fALse", "fALsE", "fALSe", "fALSE",
           "False", "FalsE", "FalSe", "FalSE", "FaLse", "FaLsE", "FaLSe", "FaLSE",
           "FAlse", "FAlsE", "FAlSe", "FAlSE", "FALse", "FALsE", "FALSe", "FALSE"]
{{- end }}

{{/*
A selector has no "or", so with privateByDefault it takes two. This one leaves the excepted Namespaces out, and the next
has those of them that are labelled private.
*/}}
{{- define "usher.privateNamespaces" -}}
{{- if .Values.privateByDefault.enabled -}}
{{ include "usher.notLabelledPublic" . }}
- {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ include "usher.excepted" . }}}
{{- else -}}
{{ include "usher.labelledPrivate" . }}
{{- end }}
{{- end }}

{{- define "usher.exceptedPrivateNamespaces" -}}
{{ include "usher.labelledPrivate" . }}
- {key: kubernetes.io/metadata.name, operator: In, values: {{ include "usher.excepted" . }}}
{{- end }}

{{/* For policies only: whether the request's Namespace is private. */}}
{{- define "usher.cel.inPrivateNamespace" -}}
{{- $label := "(has(namespaceObject.metadata.labels) && 'kube-usher.io/private' in namespaceObject.metadata.labels\n  ? namespaceObject.metadata.labels['kube-usher.io/private'].lowerAscii() : '')" -}}
namespaceObject != null &&
{{ if .Values.privateByDefault.enabled -}}
({{ $label }} == 'true' ||
{{ $label }} != 'false' && !(request.namespace in {{ include "usher.excepted" . }}))
{{- else -}}
{{ $label }} == 'true'
{{- end }}
{{- end }}
