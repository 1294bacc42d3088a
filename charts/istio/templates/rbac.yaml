{{- /* What Istio's charts render is watched, applied and pruned, in any namespace. Applying a new object needs `create`. */ -}}
{{- $manage := "[get, list, watch, create, patch, delete]" -}}
{{ include "windlass.serviceAccount" . }}
---
{{ include "windlass.clusterRole" . }}
  # Those outside watchedNamespaces are read too, since they may need an object that would otherwise be deleted.
  - apiGroups: [install.istio.io]
    resources: [istiooperators]
    verbs: [get, list, watch, patch]
  - apiGroups: [install.istio.io]
    resources: [istiooperators/status]
    verbs: [patch]
  # Deleting one would delete its users' configuration.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch, create, patch]
  # Only objects with a component's label are listed, but RBAC cannot say so.
  - apiGroups: [""]
    resources: [configmaps, endpoints, resourcequotas, secrets, serviceaccounts, services]
    verbs: {{ $manage }}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: {{ $manage }}
  # Istio's roles hold rights that the controller lacks, and that differ from one release to the next.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, roles]
    verbs: [bind, escalate]
  # A policy with parameters would also need the right to read them. Istio's has none.
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - mutatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - validatingwebhookconfigurations
    verbs: {{ $manage }}
  - apiGroups: [apps]
    resources: [daemonsets, deployments]
    verbs: {{ $manage }}
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: {{ $manage }}
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: {{ $manage }}
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: {{ $manage }}
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: {{ $manage }}
  - apiGroups: [networking.istio.io]
    resources: [envoyfilters]
    verbs: {{ $manage }}
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: {{ $manage }}
  # Istio's own is made if it is missing, and never changed or deleted.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, create]
  # A revision's control plane stays for as long as proxies use it.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
