{{/* The secret that ends every path: the one in the values, or else the one that the cluster has, or else a new one. */}}
{{- define "usher.pathSecret" -}}
{{- $secret := .Values.webhook.pathSecret }}
{{- range (lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "kube-usher").webhooks }}
{{- $secret = $secret | default (dig "clientConfig" "service" "path" "" . | base | regexFind "^[a-z0-9]{32,253}$") }}
{{- end }}
{{- $secret | default (randAlphaNum 32 | lower) }}
{{- end }}

{{/*
One entry, unless no enabled feature has a rule for it. `path` is guard (fails closed) or assist (fails open), and
`secret` follows it; `when` names a CEL template; `namespaces` names the terms of a selector; `suffix` ends its name.
`behind` names the entries whose rules it has. Such an entry sleeps until the emergency bypass takes its objectSelector
off, because it would be a second call for each route that Usher leaves no mark on.
*/}}
{{- define "usher.entry" -}}
{{- $values := .root.Values }}
{{- $failsClosed := ne .path "assist" }}
{{- $rules := "" }}
{{- range .behind | default (list .name) }}
{{- $rules = print $rules (include "usher.webhookRules" (dict "root" $.root "entry" .)) | trim }}
{{- end }}
{{- if $rules }}
  # {{ .comment }}
  - name: {{ .name }}{{ .suffix }}.kube-usher.io
    admissionReviewVersions: [v1]
    {{- /* An entry that fails closed stores an object's policy objects before it answers. */}}
    sideEffects: {{ $failsClosed | ternary "NoneOnDryRun" "None" }}
    reinvocationPolicy: IfNeeded
    matchPolicy: Equivalent
    failurePolicy: {{ $failsClosed | ternary "Fail" "Ignore" }}
    timeoutSeconds: {{ $failsClosed | ternary $values.webhook.guardTimeoutSeconds $values.webhook.assistTimeoutSeconds }}
    clientConfig:
      service:
        name: kube-usher
        namespace: {{ .root.Release.Namespace | quote }}
        port: 443
        path: /{{ .path }}/{{ .secret }}
      {{- with include "usher.caBundle" .root }}
      caBundle: {{ . }}
      {{- end }}
    {{- with .namespaces }}
    namespaceSelector:
      matchExpressions:
        {{- include . $.root | nindent 8 }}
    {{- end }}
    {{- if .behind }}
    objectSelector:
      matchLabels:
        asleep: "true"
    {{- end }}
    matchConditions:
      - name: concerns-usher
        expression: |-
          {{- include .when .root | nindent 10 }} &&
          {{- include ($failsClosed | ternary "usher.cel.notSkippedByGuard" "usher.cel.notSkipped") .root | nindent 10 }}
    rules:
      {{- $rules | nindent 6 }}
{{- end }}
{{- end }}

{{- if include "usher.hasWebhook" . }}
{{- range (lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "kube-usher").webhooks }}
{{- if and $.Values.privateByDefault.enabled (dig "clientConfig" "service" "path" "" . | regexMatch "^/[a-z]+$") }}
{{- fail "the installed Usher is 0.2.0 or older, and would open what privateByDefault closes: upgrade first, and then enable it" }}
{{- end }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  {{- /* Replicas that were started with other flags read these, so they follow the selectors from the same moment. */}}
  {{- $annotations := include "usher.webhookAnnotations" . | fromYaml }}
  {{- range $flag, $value := include "usher.privateFlags" . | fromJson }}
  {{- $_ := set $annotations (print "kube-usher.io/" $flag) $value }}
  {{- end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
webhooks:
{{- $secret := include "usher.pathSecret" . }}
{{- range list
  (dict "name" "allowlist" "path" "guard" "when" "usher.cel.allowlist"
    "comment" "Ingresses, HTTPRoutes and Services that ask for an allowlist, before or after the change, and mistyped keys.")
  (dict "name" "private" "path" "guard" "when" "usher.cel.private" "namespaces" "usher.privateNamespaces"
    "comment" "Those that take their list from a private Namespace.")
  (dict "name" "allowlist-other" "path" "guard" "when" "usher.cel.asks"
    "comment" "Objects of the other kinds that ask for an allowlist.")
  (dict "name" "private-other" "path" "guard" "when" "usher.cel.privateOther" "namespaces" "usher.privateNamespaces"
    "comment" "Those that take their list from a private Namespace.")
  (dict "name" "private-open" "path" "guard" "when" "usher.cel.privateOpen" "namespaces" "usher.privateNamespaces"
    "comment" "Refuses the ways into a private Namespace that no list closes.")
  (dict "name" "needs-list" "path" "guard" "when" "usher.cel.newRequest" "behind" (list "allowlist" "allowlist-other")
    "comment" "During the emergency bypass, still fails closed for a new request that has no list.")
  (dict "name" "private-needs-list" "path" "guard" "when" "usher.cel.newInPrivate" "namespaces" "usher.privateNamespaces"
    "behind" (list "private" "private-other" "private-open")
    "comment" "The same for a new way into a private Namespace.")
  (dict "name" "conflicts" "path" "assist" "when" "usher.cel.conflicts"
    "comment" "Refuses a policy, listener or route that would clash with another object's list, or undercut it.")
  (dict "name" "providers" "path" "assist" "when" "usher.cel.providers"
    "comment" "Checks and previews edits to the providers, and records those to feeds.")
  (dict "name" "pods" "path" "assist" "when" "usher.cel.pods"
    "comment" "Gives pods their id, and takes the last match off a GameServer that is used again.")
  (dict "name" "advice" "path" "assist" "when" "usher.cel.advice"
    "comment" "Warns about other objects that use Usher's keys.")
}}
{{- include "usher.entry" (set (set . "root" $) "secret" $secret) }}
{{- if and .namespaces $.Values.privateByDefault.enabled }}
{{- include "usher.entry" (merge (dict "suffix" "-excepted" "namespaces" "usher.exceptedPrivateNamespaces"
  "comment" "The same, in an excepted Namespace that is labelled private.") .) }}
{{- end }}
{{- end }}
{{- end }}
