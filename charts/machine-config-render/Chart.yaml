apiVersion: v2
name: machine-config-render
description: Merges each pool's MachineConfigs into the one config that its nodes should have
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
