# More pods on each worker, and Docker Hub through a mirror. Neither drains or reboots a node.
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: dense-workers
spec:
  machineConfigPoolSelector:
    matchLabels: {pools.operator.machineconfiguration.openshift.io/worker: ""}
  kubeletConfig:
    maxPods: 200
---
apiVersion: config.openshift.io/v1
kind: ImageTagMirrorSet
metadata:
  name: docker-hub
spec:
  imageTagMirrors:
    - source: docker.io
      mirrors: [registry.example.com/docker-hub]
