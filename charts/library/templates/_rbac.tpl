{{/*
A ServiceAccount bound to a ClusterRole that may report Events.
The output ends inside the role's `rules`, so a chart lists its own right after it.
*/}}
{{- define "windlass.rbac" -}}
apiVersion: v1
kind: ServiceAccount
{{ include "windlass.metadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "windlass.clusterName" . }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "windlass.clusterName" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "windlass.name" . }}
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "windlass.clusterName" . }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
{{- end }}

{{/* The right to hold one Lease. Takes a dict: `root`, and the Lease's `namespace` and `name`. */}}
{{- define "windlass.leaseRole" -}}
{{- $role := printf "%s:%s" (include "windlass.clusterName" .root) .name -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" .root | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ .name | quote }}]
    verbs: [get, list, watch, patch]
  # RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" .root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "windlass.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
