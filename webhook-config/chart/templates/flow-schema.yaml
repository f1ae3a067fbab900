{{- /*
A write holds its seat in Priority and Fairness while it waits for Usher, and Usher's answer may need a request of its own.
Every built-in level also serves clients that make such writes, so Usher has a level to itself.
*/}}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 20
    # Seats that are lent take up to ten seconds to come back, which is as long as a write waits for Usher.
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 64
        handSize: 6
        queueLengthLimit: 50
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: kube-usher
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  priorityLevelConfiguration:
    name: kube-usher
  # Ahead of the built-in schemas for ServiceAccounts, of which the one for kube-system has 900.
  matchingPrecedence: 850
  distinguisherMethod:
    type: ByNamespace
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: kube-usher
            namespace: {{ .Release.Namespace | quote }}
      resourceRules:
        - apiGroups: ['*']
          resources: ['*']
          verbs: ['*']
          namespaces: ['*']
          clusterScope: true
      nonResourceRules:
        - nonResourceURLs: ['*']
          verbs: ['*']
