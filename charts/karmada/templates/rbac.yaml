{{- /* A control plane's own API and a remote host are reached with their kubeconfigs, and need no right here. */ -}}
{{ include "windlass.serviceAccount" . }}
---
{{ include "windlass.clusterRole" . }}
  - apiGroups: [operator.karmada.io]
    resources: [karmadas]
    verbs: [get, list, watch, patch]
  - apiGroups: [operator.karmada.io]
    resources: [karmadas/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  # Only Secrets with a control plane's label are listed, but RBAC cannot say so.
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  # An API server with a NodePort is reached at a node's address.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # A namespace that is being deleted takes a remote host's kubeconfig with it, so its resources are let go.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
