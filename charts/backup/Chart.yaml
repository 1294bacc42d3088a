apiVersion: v2
name: backup
description: Backs up and restores TiDB clusters
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # The Jobs' pods are labelled backup, and the controller's selectors must never match them.
  windlass.dev/name-label: windlass-backup
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
