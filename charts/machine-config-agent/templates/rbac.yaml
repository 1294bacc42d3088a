{{ include "windlass.rbac" . }}
  # The admission policy narrows `patch` to the agent's own Node.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigs, pinnedimagesets]
    verbs: [get]
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations]
    resourceNames: [cluster]
    verbs: [get]
---
# A renewed Lease is the proof that a kubelet reaches the API server.
{{ include "windlass.role" (dict "root" . "namespace" "kube-node-lease" "name" "leases") }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
