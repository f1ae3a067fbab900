{{/* Reads tables.yaml, which `npm run manifests` generates from what the features declare. */}}

{{/* The webhook rules that the enabled features have for one entry, as a YAML list. Takes `root` and `entry`. */}}
{{- define "usher.webhookRules" -}}
{{- $tables := .root.Files.Get "tables.yaml" | fromYaml }}
{{- range $feature := prepend .root.Values.features "shared" }}
{{- range get (get $tables.features $feature).webhooks $.entry | default list }}
- apiGroups: {{ toJson .apiGroups }}
  apiVersions: {{ toJson .apiVersions }}
  resources: {{ toJson .resources }}
  operations: {{ toJson .operations }}
{{- end }}
{{- end }}
{{- if and (has "allowlist" .root.Values.features) (has .entry $tables.extraFields.webhooks) }}
{{- range .root.Values.extraFields }}
- apiGroups: {{ toJson (list .group) }}
  apiVersions: {{ toJson (list .version) }}
  resources: {{ toJson (list .plural) }}
  operations: ["CREATE","UPDATE"]
{{- end }}
{{- end }}
{{- end }}

{{/* The RBAC rules of the enabled features, as a YAML list with one rule for each resource. */}}
{{- define "usher.rbacRules" -}}
{{- $tables := .Files.Get "tables.yaml" | fromYaml }}
{{- $rules := dict }}
{{- range $feature := prepend .Values.features "shared" }}
{{- range (get $tables.features $feature).rbac }}
{{- $key := print .apiGroups .resources .resourceNames }}
{{- $granted := (get $rules $key | default (dict "verbs" list)).verbs }}
{{- $_ := set $rules $key (set . "verbs" (concat $granted .verbs | uniq)) }}
{{- end }}
{{- end }}
{{- range $rules }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  {{- with .resourceNames }}
  resourceNames: {{ tpl (toJson .) $ }}
  {{- end }}
  verbs: {{ toJson .verbs }}
{{- end }}
{{- if has "allowlist" .Values.features }}
{{- range .Values.extraFields }}
- apiGroups: {{ toJson (list .group) }}
  resources: {{ toJson (list .plural) }}
  verbs: {{ toJson $tables.extraFields.verbs }}
{{- end }}
{{- end }}
{{- end }}
