{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
{{ include "monitoring.metadata" (dict "root" . "values" .Values.dashboard) }}
data:
  windlass.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
