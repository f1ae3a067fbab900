{{- /*
A long-lived authority signs the serving certificate. Were that self-signed, each renewal would change the webhook's
caBundle at once, while the pods serve the old certificate until the kubelet refreshes their Secret.
*/}}
{{- if and (include "usher.hasWebhook" .) (eq (include "usher.certificateSource" .) "cert-manager") }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kube-usher-selfsigned
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kube-usher-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: kube-usher-ca
  secretName: kube-usher-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    size: 256
    # With the same key, what the old authority signed is still trusted after its renewal.
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: kube-usher-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: kube-usher-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "usher.secretName" . }}
  dnsNames:
    - kube-usher.{{ .Release.Namespace }}.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: kube-usher
{{- end }}
