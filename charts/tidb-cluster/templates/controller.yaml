{{- $args := list -}}
{{- range $flag, $value := include "tidb-cluster.flags" . | fromYaml -}}
{{- if or (kindIs "bool" $value) $value }}{{ $args = append $args (printf "--%s=%v" $flag $value) }}{{ end -}}
{{- end -}}
{{- $lock := list "tidb-controller-manager" .Values.leaderElection.upstreamRelease | compact | join "-" -}}
{{ include "windlass.controller" (dict "root" . "args" $args "upstreamLease" $lock "upstreamEndpoints" true) }}
