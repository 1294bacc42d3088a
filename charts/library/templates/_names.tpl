{{/* The name of a chart's objects. It leaves room for a suffix within a label's 63 characters. */}}
{{- define "windlass.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ .Release.Name | trunc (int (sub 54 (len .Chart.Name))) | trimSuffix "-" }}-{{ .Chart.Name }}
{{- end -}}
{{- end }}

{{/* The name of a cluster-scoped object, which releases in different namespaces must not share. */}}
{{- define "windlass.clusterName" -}}
{{ .Release.Namespace }}:{{ include "windlass.name" . }}
{{- end }}

{{- define "windlass.selectorLabels" -}}
app.kubernetes.io/name: {{ index .Chart.Annotations "windlass.dev/name-label" | default .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "windlass.labels" -}}
{{ include "windlass.selectorLabels" . }}
app.kubernetes.io/part-of: windlass
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The `metadata` of a namespaced object. */}}
{{- define "windlass.metadata" -}}
metadata:
  name: {{ include "windlass.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
{{- end }}

{{/* With no registry given it is `localhost`, so that a node never pulls a stranger's image of the same name. */}}
{{- define "windlass.image" -}}
{{- $image := .Values.image -}}
{{- $global := dig "image" dict (.Values.global | default dict) -}}
{{ $image.registry | default $global.registry | default "localhost" }}/{{ $image.repository }}
{{- if $image.digest -}}
@{{ $image.digest }}
{{- else -}}
:{{ $image.tag | default $global.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}
