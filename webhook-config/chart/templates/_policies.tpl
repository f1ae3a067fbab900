{{/* The API server enforces the admission policies by itself, so they also hold while Usher is down. */}}

{{- define "usher.policyBinding" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .name }}
  labels:
    {{- include "usher.labels" .root | nindent 4 }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
{{- end }}

{{/* The labels and annotations of what outlives an uninstall. They keep kubectl, Helm, Argo CD and Flux from deleting it. */}}
{{- define "usher.retained" -}}
labels:
  {{- include "usher.labels" . | nindent 2 }}
  app.kubernetes.io/component: retained
annotations:
  helm.sh/resource-policy: keep
  argocd.argoproj.io/sync-options: Delete=false,Prune=false
  kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{/* A map of an object, such as `object.metadata.labels`, which may be absent or null. */}}
{{- define "usher.cel.mapAt" -}}
has({{ . }}) && {{ . }} != null ? {{ . }} : {}
{{- end }}
