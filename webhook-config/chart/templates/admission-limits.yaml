{{- if has "allowlist" .Values.features }}
# Usher refuses these ways in too, but lets a solver's Service pass unseen, and is not asked during the emergency bypass. A
# limit must hold in any case. What an object had before the write stays allowed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kube-usher-limits
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        {{- include (not .Values.privateByDefault.enabled | ternary "usher.labelledPrivate" "usher.notLabelledPublic") . | nindent 8 }}
    resourceRules:
      {{- include "usher.webhookRules" (dict "root" . "entry" "private-open") | trim | nindent 6 }}
  matchConditions:
    - name: not-the-endpoint-pair
      expression: |-
        request.kind.kind != 'Service' || !{{ include "usher.cel.isEndpointPair" . | indent 8 | trim }}
  variables:
    - name: limit
      expression: |-
        has(namespaceObject.metadata.annotations) && 'kube-usher.io/allow-at-most' in namespaceObject.metadata.annotations &&
        {{- include "usher.cel.inPrivateNamespace" . | nindent 8 }}
    - name: servesOnlyMesh
      expression: |-
        object.?spec.?gatewayClassName.orValue('') == 'istio-waypoint' &&
        object.spec.listeners.all(listener, listener.protocol == 'HBONE') ||
        object.?spec.?parentRefs.orValue([]).size() > 0 &&
        object.spec.parentRefs.all(parent, parent.?kind.orValue('') in ['Service', 'ServiceEntry'])
  validations:
    - expression: |-
        !variables.limit || (request.kind.kind == 'Service'
          ? (object.spec.type != 'NodePort' || oldObject != null && oldObject.spec.type == 'NodePort') &&
            object.spec.?externalIPs.orValue([]).all(ip, oldObject != null && ip in oldObject.spec.?externalIPs.orValue([]))
          : variables.servesOnlyMesh || oldObject != null && object.?spec == oldObject.?spec)
      reason: Forbidden
      messageExpression: |-
        "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: no list closes " +
        (request.kind.kind == 'Service' ? 'a NodePort or externalIPs' : 'the kind ' + request.kind.kind)
    - expression: |-
        !variables.limit || request.kind.kind != 'Service' || object.spec.type != 'LoadBalancer' ||
        oldObject != null && oldObject.spec.type == 'LoadBalancer' ||
        !object.spec.?allocateLoadBalancerNodePorts.orValue(true) ||
        'kube-usher.io/node-ports' in namespaceObject.metadata.annotations &&
          namespaceObject.metadata.annotations['kube-usher.io/node-ports'] == 'allowed'
      reason: Forbidden
      message: "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: no list closes node ports; set spec.allocateLoadBalancerNodePorts to false"
    - expression: |-
        !variables.limit || request.kind.kind != 'Service' ||
        ['getambassador.io/config', 'haproxy-ingress.github.io/allowlist-source-range', 'ingress.kubernetes.io/allowlist-source-range'].all(key,
          !object.metadata.?annotations[?key].hasValue() ||
          oldObject != null && object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      reason: Forbidden
      message: "CannotProtect: the Namespace's kube-usher.io/allow-at-most would not hold: Emissary's Mappings and HAProxy's list on a Service go around it"
---
{{ include "usher.policyBinding" (dict "root" . "name" "kube-usher-limits") }}
{{- end }}
