# Rendered from the chart by `npm run manifests`. Change the chart, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: appenvconfigtemplatev2s.appconfigmgr.cft.dev
  labels:
    app.kubernetes.io/name: kube-usher
    app.kubernetes.io/version: "0.3.0"
  annotations:
    # Deleting the CRD deletes every app config, and with it the app's Services.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: appconfigmgr.cft.dev
  scope: Namespaced
  names:
    kind: AppEnvConfigTemplateV2
    listKind: AppEnvConfigTemplateV2List
    plural: appenvconfigtemplatev2s
    singular: appenvconfigtemplatev2
  # Spelled out because a CRD first created as v1beta1 has it true, which an apply would otherwise keep.
  preserveUnknownFields: false
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: An app's Services, and who may reach them.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                services:
                  description: Each entry becomes a Service named <config>-<name>.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: Unique within this config.
                        type: string
                        minLength: 1
                      deploymentApp:
                        description: The Service selects pods whose label `app` has this value.
                        type: string
                      deploymentPort:
                        description: Where the pods listen.
                        type: integer
                        format: int32
                        minimum: 1
                        maximum: 65535
                      servicePort:
                        description: Where the Service listens.
                        type: integer
                        format: int32
                        minimum: 1
                        maximum: 65535
                      deploymentPortProtocol:
                        description: TCP (the default), UDP or SCTP.
                        type: string
                      ingress:
                        description: If present, even empty, the Service is a NodePort with a rule in the app's Ingress.
                        type: object
                        properties:
                          host:
                            description: The rule's host. Any host if absent.
                            type: string
                          path:
                            description: The rule's path prefix, by default /.
                            type: string
                      allowedClients:
                        description: The apps that a NetworkPolicy admits. Not enforced in a Namespace with Istio injection.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              description: A value of the label `app`, as `app` or `namespace/app`.
                              type: string
                      deploymentVersion:
                        description: Stored, and not used.
                        type: string
                      disableAuth:
                        description: Stored, and not used.
                        type: boolean
                      serviceAccount:
                        description: Stored, and not used.
                        type: string
                ingress:
                  description: Settings of the app's one Ingress.
                  type: object
                  properties:
                    tls:
                      type: object
                      properties:
                        certSecrets:
                          description: Names of the TLS Secrets that the Ingress serves.
                          type: array
                          items: {type: string}
                auth:
                  description: Stored, and not enforced.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                allowedEgress:
                  description: Stored, and not enforced.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", "Unknown"]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
