apiVersion: v2
name: tidb-cluster
description: Runs TiDB clusters from TidbCluster objects
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # The databases' pods are labelled tidb-cluster, and the controller's selectors must never match them.
  windlass.dev/name-label: windlass-tidb-cluster
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
