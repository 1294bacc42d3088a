{{- if .Values.alerts.enabled -}}
{{- $disabled := .Values.alerts.disabled | default list -}}
{{- $overrides := .Values.alerts.overrides | default dict -}}
{{- $unknown := concat $disabled (keys $overrides) -}}
{{- $groups := list -}}
{{- range (.Files.Get "alerts.yaml" | fromYaml).groups -}}
  {{- $rules := list -}}
  {{- range .rules -}}
    {{- $unknown = without $unknown .alert -}}
    {{- if not (has .alert $disabled) -}}
      {{- $rules = append $rules (mergeOverwrite . (get $overrides .alert | default dict)) -}}
    {{- end -}}
  {{- end -}}
  {{- if $rules -}}
    {{- $groups = append $groups (dict "name" .name "rules" $rules) -}}
  {{- end -}}
{{- end -}}
{{- if $unknown -}}
  {{- fail (printf "alerts.disabled or alerts.overrides names an alert that does not exist: %s" (join ", " $unknown)) -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "monitoring.metadata" (dict "root" . "values" .Values.alerts) }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
