# Read only by the machine-config chart, which leaves this one out unless it is true.
enabled: false

image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-machine-config-images
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# Where the ConfigMap coreos-bootimages is. It must exist if either of the next two is enabled.
operatorNamespace: openshift-machine-config-operator
machineApi:
  # Update the boot images of the MachineSets in `namespace` that the MachineConfiguration opts in.
  enabled: false
  namespace: openshift-machine-api
clusterApi:
  # The same for MachineDeployments labelled windlass.dev/managed-boot-image=true. That replaces their machines.
  enabled: false

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-machine-config-images.
  leaseName: ""
  # Where machine-config-controller keeps its Lease, and we ours. Nothing is written while that program holds it.
  upstreamNamespace: kube-system

crds:
  # Apply the CRDs before each install and upgrade.
  install: true

metrics:
  # Serves /metrics, /healthz and /readyz.
  port: 8080

extraArgs: []
extraEnv: []

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 512Mi}

podLabels: {}
podAnnotations: {}
priorityClassName: system-cluster-critical
nodeSelector:
  kubernetes.io/os: linux
affinity: {}
# While the only worker is drained, the control plane is the one place left to run.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
