{{- $args := list
  (printf "--controllers=%s" (include "workloads.controllers" .))
  (printf "--sidecarset-namespace=%s" (include "workloads.upstreamNamespace" .))
  (printf "--webhook-service=%s" (include "windlass.name" .))
  (printf "--webhook-port=%d" (int .Values.webhooks.port))
  (printf "--webhook-prefix=%s" .Values.webhooks.prefix)
  (printf "--webhook-owner=%s" (include "windlass.clusterName" .))
  (printf "--webhook-secret=%s" (include "workloads.secret" .))
  (printf "--webhook-cert-lifetime=%s" .Values.webhooks.certificateLifetime) -}}
{{- $gates := list -}}
{{- range $gate, $on := .Values.featureGates }}{{ $gates = append $gates (printf "%s=%t" $gate $on) }}{{ end -}}
{{- with $gates }}{{ $args = append $args (printf "--feature-gates=%s" (join "," .)) }}{{ end -}}
{{- if .Values.takeover.force }}{{ $args = append $args "--force-takeover" }}{{ end -}}

{{ include "windlass.controller" (dict "root" . "args" $args "webhooks" .Values.webhooks "upstreamLease" "kruise-manager") }}
---
apiVersion: v1
kind: Service
{{ include "windlass.metadata" . }}
spec:
  selector: {{- include "windlass.selectorLabels" . | nindent 4 }}
  ports:
    - {name: webhooks, port: 443, targetPort: webhooks}
