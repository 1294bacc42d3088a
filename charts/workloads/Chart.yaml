apiVersion: v2
name: workloads
description: Runs OpenKruise's workloads, with in-place updates, and serves their webhooks
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # The webhooks leave pods with this name alone, in the release's namespace.
  windlass.dev/name-label: windlass-workloads
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
