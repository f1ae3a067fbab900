# Usher's allowlist for ingress-nginx, as a Kyverno policy. The benchmark passes the providers as a value.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: allowlist
spec:
  rules:
    - name: fill
      match:
        any:
          - resources:
              kinds: [Ingress]
              annotations: { kube-usher.io/allow: '*' }
      context:
        - name: providers
          configMap: { name: dmz-controller, namespace: kube-usher }
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              kube-usher.io/managed-keys: nginx.ingress.kubernetes.io/whitelist-source-range
              nginx.ingress.kubernetes.io/whitelist-source-range: >-
                {{ join(',', items(providers.data, 'name', 'ranges')[?contains('{{ request.object.metadata.annotations."kube-usher.io/allow" }}', name)].ranges) }}
