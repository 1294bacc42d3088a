apiVersion: v2
name: machine-config-images
description: Keeps pinned images, boot images and each node's report current
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  - name: library
    version: 0.1.0
    repository: file://../library
