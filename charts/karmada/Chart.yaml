apiVersion: v2
name: karmada
description: Installs Karmada control planes from Karmada objects, and keeps them alive
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  # So that the controller is not taken for a part of a control plane.
  windlass.dev/name-label: windlass-karmada
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
