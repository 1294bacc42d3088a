{{/* The `metadata` of a pod template. */}}
{{- define "windlass.podMetadata" -}}
metadata:
  labels: {{- merge (include "windlass.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 4 }}
  annotations: {{- toYaml .Values.podAnnotations | nindent 4 }}
{{- end }}

{{/* The fields of a pod's spec that say where it may run and how it gets its image. */}}
{{- define "windlass.placement" -}}
{{- $global := .Values.global | default dict -}}
imagePullSecrets: {{- .Values.imagePullSecrets | default $global.imagePullSecrets | default list | toYaml | nindent 2 }}
priorityClassName: {{ .Values.priorityClassName | quote }}
nodeSelector: {{- toYaml .Values.nodeSelector | nindent 2 }}
affinity: {{- toYaml .Values.affinity | nindent 2 }}
tolerations: {{- toYaml .Values.tolerations | nindent 2 }}
{{- end }}

{{/* A container's `securityContext` that meets the "restricted" Pod Security Standard. */}}
{{- define "windlass.restricted" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/*
The fields of the chart's one container, but for its security context and mounts.
Takes a dict: `root` (the chart's context), `args` (a list, put before the user's own) and `webhooks` (optional).
*/}}
{{- define "windlass.container" -}}
{{- $values := .root.Values -}}
{{- $metrics := printf "--metrics-addr=:%d" (int $values.metrics.port) -}}
name: {{ .root.Chart.Name }}
image: {{ include "windlass.image" .root | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
args: {{- concat .args (list $metrics) ($values.extraArgs | default list) | toYaml | nindent 2 }}
env:
  - name: POD_NAME
    valueFrom: {fieldRef: {fieldPath: metadata.name}}
  - name: POD_NAMESPACE
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
  - name: NODE_NAME
    valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
  {{- with $values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  - name: metrics
    containerPort: {{ $values.metrics.port }}
{{- with .webhooks }}
  - name: webhooks
    containerPort: {{ .port }}
lifecycle:
  preStop:
    sleep: {seconds: {{ .shutdownDelaySeconds }}}
{{- end }}
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 2
  timeoutSeconds: 5
resources: {{- toYaml $values.resources | nindent 2 }}
{{- end }}
