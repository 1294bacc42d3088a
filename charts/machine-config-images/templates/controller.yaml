{{- $controllers := list "*" -}}
{{- if not .Values.machineApi.enabled }}{{ $controllers = append $controllers "-boot-images" }}{{ end -}}
{{- if not .Values.clusterApi.enabled }}{{ $controllers = append $controllers "-cluster-api-boot-images" }}{{ end -}}
{{- $args := list
  (printf "--controllers=%s" (join "," $controllers))
  (printf "--operator-namespace=%s" .Values.operatorNamespace)
  (printf "--machine-api-namespace=%s" .Values.machineApi.namespace) -}}
{{ include "windlass.controller" (dict "root" . "upstreamLease" "machine-config-controller" "args" $args) }}
