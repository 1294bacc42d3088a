{{- define "backup.flags" -}}
job-image: {{ include "windlass.image" . | quote }}
{{- range $tool, $image := .Values.toolImages }}
{{ $tool }}-image: {{ $image | quote }}
{{- end }}
time-zone: {{ .Values.timeZone | quote }}
log-poll-period: {{ .Values.logPollPeriod }}
{{- end -}}
{{ include "windlass.tidb.controller" (dict "root" . "flags" (include "backup.flags" .)) }}
