{{- define "usher.grant" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: kube-usher
subjects:
  - kind: ServiceAccount
    name: kube-usher
    namespace: {{ .namespace | quote }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- include "usher.rbacRules" . | trim | nindent 2 }}
  {{- if include "usher.hasWebhook" . }}
  # Usher learns the secret of its paths from here.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [kube-usher]
    verbs: [get, list, watch]
  {{- end }}
  {{- if has "endpoints" .Values.features }}
  # OpenShift asks for these before it stores endpoints with pod addresses. Elsewhere they grant nothing.
  - apiGroups: [""]
    resources: [endpoints/restricted]
    verbs: [create]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices/restricted]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
{{ include "usher.grant" (dict "kind" "ClusterRole" "namespace" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kube-usher]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
{{ include "usher.grant" (dict "kind" "Role" "namespace" .Release.Namespace) }}
