{{/* An object's `metadata`. Takes a dict: `root` (the chart's context) and `values` (that object's). */}}
{{- define "monitoring.metadata" -}}
metadata:
  name: {{ include "windlass.name" .root }}
  namespace: {{ .values.namespace | default .root.Release.Namespace | quote }}
  labels: {{- merge dict (.values.labels | default dict) (include "windlass.labels" .root | fromYaml) | toYaml | nindent 4 }}
  {{- with .values.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
