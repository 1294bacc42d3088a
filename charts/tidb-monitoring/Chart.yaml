apiVersion: v2
name: tidb-monitoring
description: Runs Prometheus, Grafana, NG Monitoring and Dashboard for TiDB clusters
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
