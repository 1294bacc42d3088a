{{- /* What a Job runs as unless its resource names another ServiceAccount. It reads that resource and reports in it. */ -}}
{{- $name := "tidb-backup-manager" }}
{{- range .Values.jobAccounts }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" $ | nindent 4 }}
  annotations: {{- .annotations | default dict | toYaml | nindent 4 }}
{{- with .imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" $ | nindent 4 }}
rules:
  - apiGroups: [pingcap.com]
    resources: [backups, compactbackups, restores]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ .namespace | quote }}
  labels: {{- include "windlass.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .namespace | quote }}
{{- end }}
