{{- if has "allowlist" .Values.features }}
{{- $tables := .Files.Get "tables.yaml" | fromYaml }}
# A route whose policy object is missing or edited is open. That goes for the garbage collector too, which can delete a
# policy object before its route. Usher deletes each one once its route has gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-policy-objects
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        app.kubernetes.io/managed-by: kube-usher
    resourceRules:
      {{- toYaml $tables.policyObjects.rules | nindent 6 }}
  matchConditions:
    - name: generated-by-usher
      expression: |-
        {{ include "usher.cel.notUsher" . }} &&
        oldObject.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        oldObject.metadata.?annotations[?'kube-usher.io/source'].hasValue()
  validations:
    - expression: |-
        has(namespaceObject.metadata.deletionTimestamp) ||
        object != null && object.?spec == oldObject.?spec &&
        object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'kube-usher' &&
        ['{{ join "', '" $tables.policyObjects.labels }}'].all(key,
          object.metadata.?labels[?key] == oldObject.metadata.?labels[?key]) &&
        ['{{ join "', '" $tables.policyObjects.annotations }}'].all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      messageExpression: |-
        'Usher keeps the allowlist of ' + oldObject.metadata.annotations['kube-usher.io/source'] +
        ' here; change its kube-usher.io/allow, or delete it, and Usher will follow'
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-policy-objects") }}
{{- end }}
