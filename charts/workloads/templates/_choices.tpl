{{/* The controllers that are on, with commas between. */}}
{{- define "workloads.controllers" -}}
{{- $chosen := list -}}
{{- range $name, $on := .Values.controllers }}{{ if $on }}{{ $chosen = append $chosen $name }}{{ end }}{{ end -}}
{{- join "," $chosen | required "at least one of the controllers must be on" -}}
{{- end }}

{{/* The names of their CRDs, as a JSON list. */}}
{{- define "workloads.crds" -}}
{{- $crds := list -}}
{{- range without (include "workloads.controllers" . | splitList ",") "pod-readiness" -}}
{{- $crds = append $crds (printf "%ss.%s.kruise.io" . (eq . "podunavailablebudget" | ternary "policy" "apps")) -}}
{{- end -}}
{{- toJson $crds -}}
{{- end }}

{{- define "workloads.upstreamNamespace" -}}
{{ .Values.leaderElection.upstreamNamespace | default .Release.Namespace }}
{{- end }}

{{- define "workloads.secret" -}}
{{ .Values.webhooks.secretName | default (printf "%s-certs" (include "windlass.name" .)) }}
{{- end }}
