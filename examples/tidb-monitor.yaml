# Prometheus and Grafana for the cluster of tidb-cluster.yaml.
#
#   kubectl create secret generic grafana-login --from-literal user=admin --from-literal password="$(openssl rand -hex 12)"
#   kubectl apply --filename examples/tidb-monitor.yaml
#   kubectl port-forward service/orders-grafana 3000
apiVersion: pingcap.com/v1alpha1
kind: TidbMonitor
metadata:
  name: orders
spec:
  clusters: [{name: orders}]
  # Without a volume, each restart loses the metrics.
  persistent: true
  storage: 20Gi
  prometheus: {baseImage: prom/prometheus, version: v2.53.3, retentionTime: 15d}
  # Has Prometheus take up a new config without a restart.
  prometheusReloader: {baseImage: quay.io/prometheus-operator/prometheus-config-reloader, version: v0.78.2}
  grafana:
    baseImage: grafana/grafana
    version: 7.5.17
    usernameSecret: {name: grafana-login, key: user}
    passwordSecret: {name: grafana-login, key: password}
  # Brings the dashboards and alert rules of its release.
  initializer: {baseImage: pingcap/tidb-monitor-initializer, version: v8.5.3}
  reloader: {baseImage: pingcap/tidb-monitor-reloader, version: v1.0.1}
