apiVersion: v2
name: machine-config-generate
description: Turns kubelet, runtime and registry settings into MachineConfigs
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
