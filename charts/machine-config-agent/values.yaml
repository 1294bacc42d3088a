image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-machine-config-agent
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# A change that is not confirmed within this time is reverted. The time starts again at each boot. At least 30s.
watchdogTimeout: 10m
# The host account that gets the SSH keys and password of a MachineConfig's user "core".
account: core
# A pinned image is pulled only while the images' file system has this much free.
pinnedImagesReserve: 16Gi

admissionPolicy:
  # Lets each agent change only its own annotations on its own Node. RBAC alone would allow any change to any Node.
  enabled: true

crds:
  # Apply the MachineConfiguration CRD before each install and upgrade.
  install: true

metrics:
  # Serves /metrics, /healthz and /readyz, on the host's network, where upstream's daemon has 8797.
  port: 18797

updateStrategy:
  type: RollingUpdate
  rollingUpdate: {maxUnavailable: 10%}

extraArgs: []
extraEnv: []

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 512Mi}

podLabels: {}
podAnnotations: {}
priorityClassName: system-node-critical
nodeSelector:
  kubernetes.io/os: linux
affinity: {}
tolerations:
  - operator: Exists
