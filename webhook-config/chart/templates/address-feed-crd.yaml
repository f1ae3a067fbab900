{{- /* Helm would delete a CRD that an earlier release installed without the annotation, so one more upgrade renders it. */}}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "addressfeeds.kube-usher.io" | dig "metadata" "annotations" dict }}
{{- $wouldBeDeleted := and (eq (get $live "meta.helm.sh/release-name") .Release.Name) (not (hasKey $live "helm.sh/resource-policy")) }}
{{- if or $wouldBeDeleted (and (dig "addressFeeds" true .Values.crd) (has "allowlist" .Values.features)) }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addressfeeds.kube-usher.io
  {{- include "usher.retained" . | nindent 2 }}
spec:
  group: kube-usher.io
  scope: Cluster
  names:
    kind: AddressFeed
    listKind: AddressFeedList
    plural: addressfeeds
    singular: addressfeed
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
        - name: Addresses
          type: integer
          jsonPath: .status.count
        - name: Changed
          type: date
          jsonPath: .status.lastChangeTime
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: URL
          type: string
          priority: 1
          jsonPath: .spec.url
        - name: Message
          type: string
          priority: 1
          jsonPath: .status.conditions[?(@.type=="Ready")].message
      schema:
        openAPIV3Schema:
          description: A cluster-wide provider whose addresses Usher fetches from a URL, or looks up in DNS.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: "!self.metadata.name.matches('^([-.0-9]+|include|except|until)$')"
              message: a list would read this name as an address or a keyword; choose another
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: has(self.url) != has(self.hosts)
                  message: must have either url or hosts
                - rule: "!(has(self.hosts) && has(self.select))"
                  message: select reads the body of a url; remove it
              properties:
                url:
                  description: Where the addresses are published. Only HTTPS.
                  type: string
                  maxLength: 2048
                  x-kubernetes-validations:
                    - rule: self.startsWith('https://') && isURL(self) && url(self).getHostname() != ''
                      message: must be a URL that begins with https://
                hosts:
                  description: Host names whose A and AAAA records are the list. No search domain is added to them.
                  type: array
                  minItems: 1
                  maxItems: 100
                  x-kubernetes-list-type: set
                  items:
                    type: string
                    maxLength: 253
                    x-kubernetes-validations:
                      - rule: self.matches('^([a-z0-9_][-a-z0-9_]{0,62}[.])+[a-z][-a-z0-9]{0,62}[.]?$')
                        message: must be a full host name in lower case, such as home.example.com
                allowEmpty:
                  description: Accept a body, a selector or a host that gives no address, so that the list can become empty.
                  type: boolean
                select:
                  description: >-
                    JSONPath (RFC 9535) selectors for a JSON body, each of which must find at least one address.
                    Without them, the body is a plain list of addresses.
                  type: array
                  minItems: 1
                  maxItems: 16
                  items:
                    type: string
                    maxLength: 1024
                    x-kubernetes-validations:
                      - rule: self.startsWith('$')
                        message: must be a JSONPath that begins with $, such as $.hooks[*]
                interval:
                  description: The time between two fetches, such as 30m or 1h30m. At least 5s. The default is 1h, or 1m for hosts.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms))+$') && duration(self) >= duration('5s')
                      message: must be a duration of at least 5s, such as 30m or 24h
                minPrefixLength:
                  description: A body with a range wider than this is rejected whole.
                  type: object
                  default: {}
                  properties:
                    ipv4: { type: integer, minimum: 0, maximum: 32, default: 8 }
                    ipv6: { type: integer, minimum: 0, maximum: 128, default: 16 }
            status:
              type: object
              properties:
                addresses:
                  description: The last good list. It stays when a fetch fails.
                  type: array
                  maxItems: 30000
                  items: { type: string, maxLength: 49 }
                hosts:
                  description: The last good answer for each of spec.hosts.
                  type: array
                  maxItems: 100
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      addresses: { type: array, items: { type: string, maxLength: 49 } }
                count:
                  description: The number of entries in addresses.
                  type: integer
                lastChangeTime:
                  description: When addresses last changed.
                  type: string
                  format: date-time
                observedGeneration: { type: integer, format: int64 }
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: { type: string }
                      status: { type: string, enum: ["True", "False", Unknown] }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
{{- end }}
