apiVersion: v2
name: tidb
description: All the controllers that replace tidb-controller-manager
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: tidb-cluster
    version: 0.1.0
    repository: file://../tidb-cluster
    condition: tidb-cluster.enabled
  - name: backup
    version: 0.1.0
    repository: file://../backup
    condition: backup.enabled
  - name: dm-cluster
    version: 0.1.0
    repository: file://../dm-cluster
    condition: dm-cluster.enabled
  - name: tidb-monitoring
    version: 0.1.0
    repository: file://../tidb-monitoring
    condition: tidb-monitoring.enabled
