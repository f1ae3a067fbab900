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

{{/* Whether the key `k` has Usher's prefix, or a misspelling of it. The pattern runs only on the few keys that may match. */}}
{{- define "usher.cel.isUsherKey" -}}
(k.contains('sher') || k.startsWith('kube-') || k.contains('SHER')) &&
      k.matches('(?i){{ (.Files.Get "tables.yaml" | fromYaml).keys.likePrefix }}')
{{- end }}

{{/* Whether `of` has any such label or annotation. This scans, so it goes after key lookups. */}}
{{- define "usher.cel.hasUsherKey" -}}
{{ include "usher.cel.present" (print .of ".metadata.labels") }} &&
  {{ .of }}.metadata.labels.exists(k, {{ include "usher.cel.isUsherKey" .root }}) ||
{{ include "usher.cel.present" (print .of ".metadata.annotations") }} &&
  {{ .of }}.metadata.annotations.exists(k, {{ include "usher.cel.isUsherKey" .root }})
{{- end }}

{{- define "usher.cel.notUsher" -}}
request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:kube-usher'
{{- end }}

{{/* What the entries that fail open skip. Only the stored object is believed about deletion: the client writes the new one. */}}
{{- define "usher.cel.notSkipped" -}}
(oldObject == null || !has(oldObject.metadata.deletionTimestamp)) &&
{{ include "usher.cel.notUsher" . }}
{{- end }}

{{/* An object that is being deleted can always lose its finalizers, but it serves traffic until then and must keep its list. */}}
{{- define "usher.cel.notSkippedByGuard" -}}
(oldObject == null || !has(oldObject.metadata.deletionTimestamp) ||
  object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
{{ include "usher.cel.notUsher" . }}
{{- end }}

{{- define "usher.cel.isEndpointPair" -}}
(has(object.metadata.name) && request.namespace + '/' + object.metadata.name in [
  '{{ .Values.defaultEndpointNamespace }}/{{ .Values.defaultEndpointName }}', '{{ .Values.managedEndpointNamespace }}/{{ .Values.managedEndpointName }}'])
{{- end }}

{{/* cert-manager's Ingress or HTTPRoute for one HTTP-01 challenge, which must not wait for Usher. */}}
{{- define "usher.cel.isSolver" -}}
{{- $solver := (.Files.Get "tables.yaml" | fromYaml).keys.solver -}}
({{ include "usher.cel.present" "object.metadata.labels" }} &&
  object.metadata.labels[?'{{ $solver.label }}'].orValue('') == 'true' &&
  !({{ include "usher.cel.present" "object.metadata.annotations" }} && object.metadata.annotations.exists(k,
    k.matches('(?i){{ $solver.rewrites }}|{{ $solver.settings }}') && !k.matches('{{ $solver.harmless }}'))) &&
  has(object.spec) && has(object.spec.rules) && size(object.spec.rules) > 0 && !has(object.spec.defaultBackend) &&
  object.spec.rules.all(rule, request.kind.kind == 'Ingress'
    ? has(rule.http) && rule.http.paths.all(each, each.?path.orValue('').matches('{{ $solver.path }}') &&
        each.?backend.?service.?name.orValue('').startsWith('{{ $solver.servicePrefix }}'))
    : size(rule.?matches.orValue([])) > 0 && !has(rule.filters) &&
      rule.?backendRefs.orValue([]).all(each,
        !has(each.filters) && each.?name.orValue('').startsWith('{{ $solver.servicePrefix }}')) &&
      rule.matches.all(each,
        each.?path.?type.orValue('') != 'RegularExpression' && each.?path.?value.orValue('').matches('{{ $solver.path }}'))))
{{- end }}

{{/* Its NodePort Service. Under a limit, the policy kube-usher-limits refuses that too. */}}
{{- define "usher.cel.isSolversService" -}}
{{- $solver := (.Files.Get "tables.yaml" | fromYaml).keys.solver -}}
(object.metadata.?labels[?'{{ $solver.label }}'].orValue('') == 'true' && !has(object.spec.externalIPs) &&
    object.spec.?selector[?'{{ $solver.label }}'].orValue('') == 'true' &&
    object.spec.?type.orValue('') == 'NodePort' && object.spec.?ports.orValue([]).all(each, each.?port.orValue(0) == {{ $solver.port }}))
{{- end }}

{{/* Whether `of` has the key `k` in its `map`, which is "labels" or "annotations". */}}
{{- define "usher.cel.hasKey" -}}
({{ .of }} != null && {{ include "usher.cel.present" (print .of ".metadata." .map) }} && k in {{ .of }}.metadata.{{ .map }})
{{- end }}

{{/*
Whether the write adds a key that is meant for Usher and means nothing to it. Under a prefix that may be someone else's,
such as `usher.dev/`, only a name like `allow` or `private` counts.
*/}}
{{- define "usher.cel.addsMistypedKey" -}}
{{- $known := (.Files.Get "tables.yaml" | fromYaml).keys.known -}}
{{- range $i, $map := list "labels" "annotations" }}{{ if $i }} ||
{{ end -}}
{{ include "usher.cel.present" (print "object.metadata." $map) }} &&
  object.metadata.{{ $map }}.exists(k, {{ include "usher.cel.isUsherKey" $ }} &&
    !(k in {{ get $known $map | toJson }}) &&
    k.matches('(?i)^(kube|usher([.]io)?/)|/(al+o?w|priv)') && !{{ include "usher.cel.hasKey" (dict "of" "oldObject" "map" $map) }})
{{- end }}
{{- end }}

{{/* Whether the write gives a Namespace a label that is neither true nor false, or a request that closes nothing. */}}
{{- define "usher.cel.leavesNamespaceOpen" -}}
(object.metadata.?labels[?'kube-usher.io/private'].hasValue()
  ? !(object.metadata.labels['kube-usher.io/private'].lowerAscii() in ['true', 'false']) &&
    (oldObject == null || oldObject.metadata.?labels[?'kube-usher.io/private'] != object.metadata.?labels[?'kube-usher.io/private'])
  : {{ if .Values.privateByDefault.enabled }}object.metadata.?name.orValue('') in {{ include "usher.excepted" . }} &&
    {{ end }}['kube-usher.io/allow', 'kube-usher.io/allow-at-most'].exists(k,
    {{ include "usher.cel.hasKey" (dict "of" "object" "map" "annotations") }} &&
    !{{ include "usher.cel.hasKey" (dict "of" "oldObject" "map" "annotations") }}))
{{- end }}

{{/*
A list is all that an Ingress or HTTPRoute can ask for, so a key that does not belong there is a mistyped request, and
goes to the same entry. An entry of its own would double what every write of these kinds spends on conditions. A
Service or Namespace has other uses for Usher's keys, so only the write that makes a mistake there waits for Usher.
*/}}
{{- define "usher.cel.allowlist" -}}
((request.kind.kind == 'Namespace' ? {{ include "usher.cel.leavesNamespaceOpen" . }} : {{ include "usher.cel.asks" . }}) ||
(request.kind.kind in ['Service', 'Namespace'] ? {{ include "usher.cel.addsMistypedKey" . }} :
  {{ include "usher.cel.present" "object.metadata.labels" }} &&
    object.metadata.labels.exists(k, {{ include "usher.cel.isUsherKey" . }}) ||
  {{ include "usher.cel.present" "object.metadata.annotations" }} &&
    object.metadata.annotations.exists(k, {{ include "usher.cel.isUsherKey" . }} && !(k in [
      '{{ join "', '" (.Files.Get "tables.yaml" | fromYaml).keys.withoutRequest }}']))))
{{- end }}

{{- define "usher.cel.private" -}}
!{{ include "usher.cel.asks" . }} &&
(request.kind.kind == 'Service'
  ? has(object.spec.type) && object.spec.type == 'LoadBalancer' && !{{ include "usher.cel.isEndpointPair" . }}
  : !{{ include "usher.cel.isSolver" . }})
{{- end }}

{{/* A VirtualService that lets nothing into the cluster. One without hosts is a delegate, which may. */}}
{{- define "usher.cel.servesOnlyMesh" -}}
(request.kind.kind == 'VirtualService' && size(object.?spec.?hosts.orValue([])) > 0 &&
  object.spec.?gateways.orValue([]).all(gateway, gateway == 'mesh'))
{{- end }}

{{- define "usher.cel.privateOther" -}}
!{{ include "usher.cel.asks" . }} &&
!{{ include "usher.cel.servesOnlyMesh" . }}
{{- end }}

{{/*
What asks for a list gets the same checks from an entry that fails closed. Labels count because policies select by them,
and annotations because they choose a class or an entry point. A solver's Ingress clashes with nothing.
*/}}
{{- define "usher.cel.conflicts" -}}
{{- $keys := (.Files.Get "tables.yaml" | fromYaml).keys.asksForList -}}
(request.operation == 'DELETE' ?
  request.kind.kind in ['Middleware', 'KongPlugin'] || {{ include "usher.cel.hasAnnotation" (dict "of" "oldObject" "keys" $keys) }} :
!{{ include "usher.cel.asks" . }} &&
!{{ include "usher.cel.servesOnlyMesh" . }} &&
(!(request.kind.kind in ['HTTPRoute', 'GRPCRoute']) ||
  object.?spec.?parentRefs.orValue([]).exists(parent, parent.?kind.orValue('Gateway') in ['Gateway', 'ListenerSet'])) &&
(oldObject == null || object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels ||
  object.metadata.?annotations != oldObject.metadata.?annotations) &&
!(request.kind.kind == 'Ingress' && {{ include "usher.cel.isSolver" . }}))
{{- end }}

{{/* A LoadBalancer goes to the entry `private`. */}}
{{- define "usher.cel.privateOpen" -}}
(request.kind.kind != 'Service' ||
  object.spec.?type.orValue('') != 'LoadBalancer' && (
    object.spec.?type.orValue('') == 'NodePort' || has(object.spec.externalIPs) ||
    {{ include "usher.cel.present" "object.metadata.annotations" }} && 'getambassador.io/config' in object.metadata.annotations) &&
  !{{ include "usher.cel.isEndpointPair" . }} &&
  !{{ include "usher.cel.isSolversService" . }}) &&
(oldObject == null || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations) &&
!{{ include "usher.cel.asks" . }}
{{- end }}

{{/*
For the two entries that the emergency bypass wakes: the object has no list in it, of Usher's or by hand. A list in a
policy object cannot be seen from here, and neither can a policy object that attaches itself.
*/}}
{{- define "usher.cel.lacksList" -}}
!({{ include "usher.cel.present" "object.metadata.annotations" }} &&
  {{ prepend (.Files.Get "tables.yaml" | fromYaml).lists.annotations "kube-usher.io/adopted" | concat (list "kube-usher.io/managed-keys") | toJson }}.exists(key,
    object.metadata.annotations[?key].orValue('') != '')) &&
size(object.?spec.?loadBalancerSourceRanges.orValue([])) == 0
{{- end }}

{{- define "usher.cel.newRequest" -}}
{{- $keys := (.Files.Get "tables.yaml" | fromYaml).lists.requestKeys -}}
{{ include "usher.cel.hasAnnotation" (dict "of" "object" "keys" $keys) }} &&
(oldObject == null || object.?spec.?type != oldObject.?spec.?type ||
  !({{ include "usher.cel.hasAnnotation" (dict "of" "oldObject" "keys" $keys) }})) &&
request.kind.kind != 'Namespace' &&
(request.kind.kind != 'Service' || object.spec.?type.orValue('') in ['LoadBalancer', 'NodePort'] || has(object.spec.externalIPs)) &&
!({{ toJson $keys }}.all(key, object.metadata.annotations[?key].orValue('::/0,0.0.0.0/0').replace(' ', '') in ['0.0.0.0/0,::/0', '::/0,0.0.0.0/0'])) &&
{{ include "usher.cel.lacksList" . }}
{{- end }}

{{- define "usher.cel.newInPrivate" -}}
(oldObject == null || object.?spec.?type != oldObject.?spec.?type) &&
(request.kind.kind in ['Ingress', 'HTTPRoute', 'Service']
  ? {{ include "usher.cel.private" . }} || request.kind.kind == 'Service' && {{ include "usher.cel.privateOpen" . }}
  : {{ include "usher.cel.privateOther" . }}) &&
{{ include "usher.cel.lacksList" . }}
{{- end }}

{{/* By the object's name, because the request has none when a whole collection is deleted. */}}
{{- define "usher.cel.providers" -}}
(request.kind.kind == 'AddressFeed' ||
(oldObject != null ? oldObject.metadata.name : object.metadata.?name.orValue('')) in [
  '{{ .Values.providersConfigmap }}', 'kube-usher-revoked'])
{{- end }}

{{/* A GameServer is written for every counter and list that its game changes. Only its state and its metadata concern Usher. */}}
{{- define "usher.cel.pods" -}}
(request.kind.kind != 'GameServer' || oldObject != null && (
  object.?status.?state != oldObject.?status.?state || object.metadata.?labels != oldObject.metadata.?labels ||
  object.metadata.?annotations != oldObject.metadata.?annotations)) &&
(has(object.metadata.labels) && ('synth' in object.metadata.labels || 'agones.dev/sdk-synth' in object.metadata.labels) ||
has(object.metadata.annotations) && 'synth' in object.metadata.annotations ||
{{ include "usher.cel.hasUsherKey" (dict "of" "object" "root" .) }}) &&
!(request.namespace == '{{ .Release.Namespace }}' &&
  has(object.spec.serviceAccountName) && object.spec.serviceAccountName == 'kube-usher')
{{- end }}

{{- define "usher.cel.wantsAdvice" -}}
{{- if has "endpoints" .root.Values.features -}}
{{ include "usher.cel.present" (print .object ".metadata.annotations") }} &&
  'endpoint-copier/enabled' in {{ .object }}.metadata.annotations ||
{{ end -}}
{{ include "usher.cel.hasUsherKey" (dict "of" .object "root" .root) }}
{{- end }}

{{/* What asks for a list goes to the first entry. That is tested first, so that such a write pays for no scan. */}}
{{- define "usher.cel.advice" -}}
{{- if has "allowlist" .Values.features -}}
(!{{ include "usher.cel.asks" . }} ||
request.kind.kind in ['Namespace', 'AppEnvConfigTemplateV2']) &&
{{ end -}}
({{ include "usher.cel.wantsAdvice" (dict "object" "object" "root" .) }} ||
oldObject != null && (
  {{- include "usher.cel.wantsAdvice" (dict "object" "oldObject" "root" .) | nindent 2 }}) ||
request.kind.kind == 'AppEnvConfigTemplateV2')
{{- end }}
