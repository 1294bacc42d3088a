{{/* Each initial pool, after an empty config that gives it something to render. */}}
{{- define "machine-config-render.initialPools" -}}
{{- range $name, $spec := .Values.initialPools }}
{{- if $spec }}
{{- $stock := has $name (list "master" "worker") }}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: {{ printf "00-%s" $name | quote }}
  labels:
    machineconfiguration.openshift.io/role: {{ quote $name }}
spec:
  config:
    ignition: {version: 3.5.0}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: {{ quote $name }}
  labels:
    pools.operator.machineconfiguration.openshift.io/{{ $name }}: ""
    {{- if $stock }}
    machineconfiguration.openshift.io/mco-built-in: ""
    {{- end }}
spec:
  machineConfigSelector:
    {{- if $stock }}
    matchLabels:
      machineconfiguration.openshift.io/role: {{ $name }}
    {{- else }}
    matchExpressions:
      - {key: machineconfiguration.openshift.io/role, operator: In, values: [worker, {{ quote $name }}]}
    {{- end }}
  {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
