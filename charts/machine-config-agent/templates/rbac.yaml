{{ include "windlass.rbac" . }}
  # The admission policy narrows `patch` to the agent's own Node.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigs]
    verbs: [get]
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations]
    resourceNames: [cluster]
    verbs: [get]
---
# A renewed Lease is the proof that a kubelet reaches the API server.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "windlass.clusterName" . }}
  namespace: kube-node-lease
  labels: {{- include "windlass.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "windlass.clusterName" . }}
  namespace: kube-node-lease
  labels: {{- include "windlass.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "windlass.clusterName" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "windlass.name" . }}
    namespace: {{ .Release.Namespace | quote }}
