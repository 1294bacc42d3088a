{{- define "tidb-monitoring.flags" -}}
cluster-permission-pv: {{ .Values.setReclaimPolicies }}
feature-gates: {{ include "windlass.tidb.gates" . }}
poll-period: {{ .Values.pollPeriod }}
{{- end -}}
{{ include "windlass.tidb.controller" (dict "root" . "flags" (include "tidb-monitoring.flags" .)) }}
