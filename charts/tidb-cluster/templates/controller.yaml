{{- define "tidb-cluster.flags" -}}
{{ include "windlass.members.flags" . }}
detect-node-failure: {{ .Values.failover.detectNodeFailure }}
pod-hard-recovery-period: {{ .Values.failover.hardRecoveryPeriod }}
{{- if .Values.periodicity }}
pod-webhook-enabled: true
{{- end }}
{{- end -}}
{{ include "windlass.tidb.controller" (dict "root" . "flags" (include "tidb-cluster.flags" .)) }}
