apiVersion: v2
name: machine-config
description: Rolls MachineConfigs across the nodes of an ordinary Kubernetes cluster
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: machine-config-render
    version: 0.1.0
    repository: file://../machine-config-render
    condition: machine-config-render.enabled
  - name: machine-config-node
    version: 0.1.0
    repository: file://../machine-config-node
    condition: machine-config-node.enabled
  - name: machine-config-drain
    version: 0.1.0
    repository: file://../machine-config-drain
    condition: machine-config-drain.enabled
  - name: machine-config-agent
    version: 0.1.0
    repository: file://../machine-config-agent
    condition: machine-config-agent.enabled
  - name: machine-config-generate
    version: 0.1.0
    repository: file://../machine-config-generate
    condition: machine-config-generate.enabled
  - name: machine-config-images
    version: 0.1.0
    repository: file://../machine-config-images
    condition: machine-config-images.enabled
