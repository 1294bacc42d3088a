# A PodMonitor. It needs the Prometheus Operator's CRDs.
podMonitor:
  enabled: true
  # What your Prometheus selects PodMonitors by, such as {release: kube-prometheus-stack}.
  labels: {}
  # Where the controllers run. Empty means this release's namespace.
  namespaces: []
  interval: 30s

# A PrometheusRule with the rules of alerts.yaml. It needs those CRDs too.
alerts:
  enabled: true
  # What your Prometheus selects rules by.
  labels: {}
  # The names of alerts to leave out.
  disabled: []
  # By an alert's name, fields to merge into its rule, such as {WindlassDrainOverdue: {labels: {severity: critical}}}.
  overrides: {}

# A ConfigMap with dashboard.json, for Grafana's sidecar.
dashboard:
  enabled: true
  # Empty means this release's namespace. Some sidecars look only in Grafana's.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}
