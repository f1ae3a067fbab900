{{- if has "allowlist" .Values.features }}
{{- $lists := (.Files.Get "tables.yaml" | fromYaml).lists }}
# A manifest has the request and not the list, so applying it without Usher would drop the list. This runs after the
# webhook, which has put the list back unless it is bypassed or uninstalled.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-lists
  {{- include "usher.retained" . | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      {{- range $lists.rules }}
      - {{ toJson . }}
      {{- end }}
      {{- range .Values.extraFields }}
      - {{ dict "apiGroups" (list .group) "apiVersions" (list .version) "resources" (list .plural) "operations" (list "UPDATE") | toJson }}
      {{- end }}
  matchConditions:
    - name: has-a-list-of-ushers
      expression: |-
        has(oldObject.metadata.annotations) && 'kube-usher.io/managed-keys' in oldObject.metadata.annotations &&
        {{ include "usher.cel.notUsher" . }}
  variables:
    - name: annotations
      expression: |-
        {{ include "usher.cel.mapAt" "object.metadata.annotations" }}
    - name: requests
      expression: |-
        {{ toJson $lists.requestKeys }}.map(key, key in variables.annotations, variables.annotations[key])
    - name: inherits
      expression: |-
        size(variables.requests) == 0 && request.kind.kind in {{ toJson $lists.inheritingKinds }} &&
        !(request.kind.kind == 'Service' && request.namespace + '/' + request.name in [
          '{{ .Values.defaultEndpointNamespace }}/{{ .Values.defaultEndpointName }}', '{{ .Values.managedEndpointNamespace }}/{{ .Values.managedEndpointName }}']) &&
        {{- include "usher.cel.inPrivateNamespace" . | nindent 8 }}
    - name: isPublic
      expression: |-
        size(variables.requests) == 1 && !('kube-usher.io/allow-paths' in variables.annotations) && ['0.0.0.0/0', '::/0'].all(range,
          range in variables.requests[0].split(',').map(entry, entry.trim())) &&
        !variables.requests[0].matches('(?i)except|!') && !(
        {{- include "usher.cel.inPrivateNamespace" . | nindent 10 }} &&
          has(namespaceObject.metadata.annotations) && 'kube-usher.io/allow-at-most' in namespaceObject.metadata.annotations)
    # Usher records where it has put the list, also after a change of class. A replaced object has no record.
    - name: isRecorded
      expression: |-
        'kube-usher.io/managed-keys' in variables.annotations
    - name: outputs
      expression: |-
        (variables.isRecorded ? object : oldObject).metadata.annotations['kube-usher.io/managed-keys'].split(',')
    # By output, for the stored object and the new one: the Middlewares that each part refers to.
    - name: references
      expression: |-
        variables.outputs.map(key, key in {{ keys $lists.references | sortAlpha | toJson }}, [oldObject, object].map(o,
          {{- range $key, $cel := $lists.references }}
          key == '{{ $key }}' ? dyn({{ $cel }}) :
          {{- end }}
          dyn([])))
    - name: dropsReference
      expression: |-
        variables.references.exists(versions, [true, false] ==
          versions.map(parts, parts.all(names, names.exists(name, name.contains('usher-allow-')))))
    - name: dropsList
      expression: |-
        variables.outputs.exists(key, !(key in {{ keys $lists.references | sortAlpha | toJson }}) && [true, false] == [oldObject, object].map(o,
          {{- range .Values.extraFields }}
          request.kind.group == '{{ .group }}' && request.kind.kind == '{{ .kind }}' ? size(o
            {{- range splitList "/" .path | rest -}}
            [?{{ if regexMatch "^(0|[1-9][0-9]*)$" . }}{{ . }}{{ else }}{{ replace "~1" "/" . | replace "~0" "~" | toJson }}{{ end }}]
            {{- end }}.orValue([])) > 0 :
          {{- end }}
          {{- range $key, $cel := $lists.fields }}
          key == '{{ $key }}' ? ({{ $cel }}) :
          {{- end }}
          has(o.metadata.annotations) && o.metadata.annotations != null && key in o.metadata.annotations &&
            o.metadata.annotations[key] != ''))
    - name: bringsList
      expression: |-
        {{ toJson $lists.annotations }}.exists(key,
          key in variables.annotations && variables.annotations[key] != '' &&
          variables.annotations[?key] != oldObject.metadata.annotations[?key])
    # A Namespace's list gives way to a policy object of the user's, which cannot be read from here.
    - name: mayHaveUsersPolicy
      expression: |-
        variables.references.exists(versions, versions[1].all(names, size(names) > 0) &&
          versions[1] != versions[0].map(names, names.filter(name, !name.contains('usher-allow-')))) ||
        request.kind.kind == 'HTTPProxy' && size(object.?spec.?routes.orValue([])) > 0 &&
          object.spec.routes.all(route, has(route.ipAllowPolicy)) ||
        object.?spec.?ingressClassName != oldObject.?spec.?ingressClassName ||
        object.?spec.?parentRefs != oldObject.?spec.?parentRefs ||
        ['kubernetes.io/ingress.class', 'kube-usher.io/dialect'].exists(key,
          variables.annotations[?key] != oldObject.metadata.annotations[?key])
    - name: isSolver
      expression: |-
        ({{ include "usher.cel.mapAt" "object.metadata.labels" }})[?'acme.cert-manager.io/http01-solver'].hasValue()
  validations:
    - expression: |-
        !variables.dropsReference && !variables.dropsList ||
        size(variables.requests) == 0 && !variables.inherits || variables.isPublic ||
        !variables.isRecorded && (variables.bringsList || variables.inherits && (variables.mayHaveUsersPolicy || variables.isSolver))
      reason: Forbidden
      messageExpression: |-
        'CannotProtect: this write keeps ' + (variables.inherits ? 'the request of the private Namespace' : 'the request') +
        ' but drops the list in ' + oldObject.metadata.annotations['kube-usher.io/managed-keys'] +
        ', and Usher did not answer; keep what is stored there, or apply the output of usher eject'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kube-usher-lists
  {{- include "usher.retained" . | nindent 2 }}
spec:
  policyName: kube-usher-lists
  validationActions: [Deny]
{{- end }}
