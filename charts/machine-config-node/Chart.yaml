apiVersion: v2
name: machine-config-node
description: Moves each pool's nodes to its rendered config, within the pool's budget
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
