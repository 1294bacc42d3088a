{{/*
A ServiceAccount bound to a ClusterRole. It may report Events on cluster-scoped objects, which go to `default`.
The output ends inside the role's `rules`, so a chart lists its own right after it.
*/}}
{{- define "windlass.rbac" -}}
{{ include "windlass.serviceAccount" . }}
---
{{ include "windlass.role" (dict "root" . "namespace" "default" "name" "events") }}
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
{{ include "windlass.clusterRole" . }}
{{- end }}

{{- define "windlass.serviceAccount" -}}
apiVersion: v1
kind: ServiceAccount
{{ include "windlass.metadata" . }}
{{- end }}

{{/* The ClusterRole of the ServiceAccount. The output ends inside the role's `rules`. */}}
{{- define "windlass.clusterRole" -}}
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
{{- end }}

{{/*
A Role of the ServiceAccount. Takes a dict: `root`, the `namespace`, and a `name` that tells it from the others.
The output ends inside the role's `rules`.
*/}}
{{- define "windlass.role" -}}
{{- $role := printf "%s:%s" (include "windlass.clusterName" .root) .name -}}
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" .root | nindent 4 }}
rules:
{{- end }}
