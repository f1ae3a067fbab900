apiVersion: v2
name: kube-usher
description: 'An admission webhook and reconciler: who may reach a workload, and the way to it'
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: '>=1.30.0-0'
keywords: [admission-webhook, allowlist, ingress, agones]
