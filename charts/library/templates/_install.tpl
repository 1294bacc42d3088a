{{/*
The hook that applies a chart's CRDs before each install and upgrade. No release owns what it makes,
so uninstalling deletes none of it, and its rights last only while it runs.

Takes a dict:
  root     the chart's context
  crds     the names of the CRDs that the chart's binary carries
  objects  optional: YAML documents to create unless they exist, all of kinds among `crds`
  args     optional: the whole command line, in place of `install`
*/}}
{{- define "windlass.install" -}}
{{- $crds := .crds -}}
{{- $objects := .objects | default "" | trim -}}
{{- $args := .args | default (list "install") -}}
{{- if $objects }}{{ $args = concat $args (list "--create-missing" "/initial/objects.yaml") }}{{ end -}}
{{- with .root -}}
{{- if .Values.crds.install -}}
{{- $name := printf "%s-install" (include "windlass.name" .) -}}
{{- $podLabels := dict "app.kubernetes.io/name" (printf "%s-install" .Chart.Name) -}}
{{- $clusterName := printf "%s-install" (include "windlass.clusterName" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "windlass.hook" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName }}
  {{- include "windlass.hook" 0 | nindent 2 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch, create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: {{ toJson $crds }}
    verbs: [patch]
  {{- if $objects }}
  {{- range $crds }}
  {{- $parts := splitn "." 2 . }}
  - apiGroups: [{{ $parts._1 }}]
    resources: [{{ $parts._0 }}]
    verbs: [create]
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $clusterName }}
  {{- include "windlass.hook" 0 | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $clusterName }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
{{- if $objects }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "windlass.hook" 0 | nindent 2 }}
data:
  objects.yaml: {{ quote $objects }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "windlass.hook" 1 | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    metadata:
      # Not the chart's selector labels, or its PodDisruptionBudget would count this pod.
      labels: {{- merge $podLabels (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "windlass.placement" . | nindent 6 }}
      containers:
        - name: install
          image: {{ include "windlass.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{ toJson $args }}
          env: {{- toYaml .Values.extraEnv | nindent 12 }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- include "windlass.restricted" . | nindent 10 }}
      {{- if $objects }}
          volumeMounts:
            - {name: initial, mountPath: /initial}
      volumes:
        - name: initial
          configMap: {name: {{ $name }}}
      {{- end }}
{{- end -}}
{{- end -}}
{{- end }}

{{/* Marks an object as part of that hook. Takes its weight: lighter objects are made first. */}}
{{- define "windlass.hook" -}}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ quote . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
