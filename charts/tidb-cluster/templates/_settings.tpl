{{/* The cluster-wide rights in effect, as YAML. The flags and the RBAC both come from here, so that they agree. */}}
{{- define "tidb-cluster.permissions" -}}
{{- range $resource, $granted := .Values.clusterPermissions }}
{{ $resource }}: {{ or $.Values.clusterScoped $granted }}
{{- end }}
{{- end }}

{{/* The controller's own flags, as a YAML map. */}}
{{- define "tidb-cluster.flags" -}}
{{- $may := include "tidb-cluster.permissions" . | fromYaml -}}
tidb-discovery-image: {{ include "windlass.image" . | quote }}
cluster-permission-node: {{ $may.nodes }}
cluster-permission-pv: {{ $may.persistentvolumes }}
cluster-permission-sc: {{ $may.storageclasses }}
{{- with .Values }}
{{- $gates := list }}
{{- range $gate, $on := .featureGates }}{{ $gates = append $gates (printf "%s=%t" $gate $on) }}{{ end }}
feature-gates: {{ join "," $gates | quote }}
poll-period: {{ .pollPeriod }}
auto-failover: {{ .failover.enabled }}
{{- range $component, $period := .failover.periods }}
{{ $component }}-failover-period: {{ $period }}
{{- end }}
detect-node-failure: {{ .failover.detectNodeFailure }}
pod-hard-recovery-period: {{ .failover.hardRecoveryPeriod }}
disruption-budgets: {{ .drain.budgets }}
drain-handover-timeout: {{ .drain.handoverTimeout }}
drain-hold-limit: {{ .drain.holdLimit }}
drain-turn: {{ .drain.turn }}
{{- end }}
{{- end }}
