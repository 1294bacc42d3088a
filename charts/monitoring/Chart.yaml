apiVersion: v2
name: monitoring
description: Scraping, alerts and a Grafana dashboard for every Windlass controller in a cluster
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  windlass.dev/name-label: windlass-monitoring
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
