{{- $args := list
  (printf "--container-runtime=%s" .Values.containerRuntime)
  (printf "--kubeadm-drop-in=%t" .Values.kubeadmDropIn)
  (printf "--operator-namespace=%s" .Values.operatorNamespace)
  (printf "--machine-api-namespace=%s" .Values.machineApi.namespace) -}}
{{- if not .Values.machineApi.enabled }}{{ $args = append $args "--controllers=*,-certificates" }}{{ end -}}
{{- $volumes := dict -}}
{{- with .Values.templates.volume -}}
{{- $args = append $args "--templates=/templates" -}}
{{- $volumes = dict "templates" . -}}
{{- end -}}
{{ include "windlass.controller" (dict "root" . "upstreamLease" "machine-config-controller" "args" $args "volumes" $volumes) }}
