{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "monitoring.metadata" (dict "root" . "values" .Values.podMonitor) }}
spec:
  namespaceSelector:
    matchNames: {{- .Values.podMonitor.namespaces | default (list .Release.Namespace) | toYaml | nindent 6 }}
  selector:
    matchLabels:
      app.kubernetes.io/part-of: windlass
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.interval }}
      # A series about an object keeps that object's `namespace` or `node`.
      honorLabels: true
      relabelings:
        # A container has its chart's name, whatever the release is called.
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_container_name], targetLabel: job, replacement: windlass/$1}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
