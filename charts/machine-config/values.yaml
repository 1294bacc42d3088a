global:
  image:
    # Where you pushed the images. Empty means "localhost": images already loaded on the nodes.
    registry: ""
    # Empty means the chart's appVersion.
    tag: ""
  imagePullSecrets: []

# Each section below takes the values of the chart of that name.

machine-config-render:
  enabled: true
  # kubeadm labels the control plane and gives workers no role.
  initialPools:
    master:
      nodeSelector:
        matchExpressions:
          - {key: node-role.kubernetes.io/control-plane, operator: Exists}
    worker:
      nodeSelector:
        matchExpressions:
          - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}

machine-config-node:
  enabled: true

machine-config-drain:
  enabled: true

machine-config-agent:
  enabled: true

# KubeletConfig, ContainerRuntimeConfig, registry mirrors and ControllerConfig.
machine-config-generate:
  enabled: false

# PinnedImageSet, MachineConfigNode and boot images.
machine-config-images:
  enabled: false
