# All that `usher audit` needs. Bind it to a person or a ServiceAccount with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher-audit
rules:
  - apiGroups: ['']
    resources: [namespaces, services]
    verbs: [list]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [dmz-controller]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, ingressclasses]
    verbs: [list]
  # The rest matter only where their CRDs are installed.
  - apiGroups: [kube-usher.io]
    resources: [addressfeeds]
    verbs: [list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, gateways, gatewayclasses]
    verbs: [list]
  - apiGroups: [traefik.io]
    resources: [middlewares]
    verbs: [list]
  - apiGroups: [elbv2.k8s.aws, eks.amazonaws.com]
    resources: [ingressclassparams]
    verbs: [list]
  - apiGroups: [networking.istio.io]
    resources: [virtualservices]
    verbs: [list]
