apiVersion: v2
name: machine-config-drain
description: Cordons and drains nodes when their agent asks, honouring PodDisruptionBudgets
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
