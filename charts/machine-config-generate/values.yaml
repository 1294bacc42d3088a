# Read only by the machine-config chart, which leaves this one out unless it is true.
enabled: false

image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-machine-config-generate
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# containerd or cri-o. A pool's annotation windlass.dev/container-runtime takes its place there.
containerRuntime: containerd
# Give kubelets their --config-dir, by overriding kubeadm's KUBELET_CONFIG_ARGS. Turn it off if their unit has the flag.
kubeadmDropIn: true

templates:
  # A volume source, such as a configMap with `items`, that holds templates for each role's base configs.
  volume: {}
  # The Secret that the ControllerConfig names, which templates may embed.
  pullSecret: {namespace: openshift-config, name: ""}

# Where the config server's certificates are.
operatorNamespace: openshift-machine-config-operator
machineApi:
  # Rotate those certificates, and keep the user-data Secrets in `namespace` current. Both namespaces must exist.
  enabled: false
  namespace: openshift-machine-api

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-machine-config-generate.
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
