apiVersion: v2
name: dm-cluster
description: Runs TiDB Data Migration from DMCluster objects
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # DM's pods are labelled dm-cluster, and the controller's selectors must never match them.
  windlass.dev/name-label: windlass-dm-cluster
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
