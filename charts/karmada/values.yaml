image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-karmada
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# Namespaces whose Secrets any Karmada may name, or ["*"]. Each may always name those of its own.
allowSecretsFrom: []

# Tarballs of Karmada's CRDs, each named for its release, such as v1.18.2.tar.gz.
# A resource that gives no URL uses these in place of a download. Set at most one of the two.
crdTarballs:
  # The name of a ConfigMap in this release's namespace.
  configMap: ""
  # Any volume source, such as {persistentVolumeClaim: {claimName: karmada-crds}}.
  volume: {}
# Where <release>/crds.tar.gz is otherwise downloaded from. Empty means Karmada's releases on GitHub.
releasesURL: ""

# For new keys: rsa-3072, as upstream's are, or ecdsa-p256, which is quicker to make.
keyAlgorithm: rsa-3072

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-karmada.
  leaseName: ""
  # Where karmada-operator keeps its Lease, and we ours. Nothing is written while that program holds it.
  # Empty means this release's namespace, so set it for a takeover: upstream's is usually karmada-system.
  upstreamNamespace: ""

crds:
  # Apply the CRD before each install and upgrade.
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
# The controller's own. A control plane's pods get theirs from the resource: system-node-critical by default.
priorityClassName: system-cluster-critical
nodeSelector:
  kubernetes.io/os: linux
affinity: {}
# While the only worker is drained, the control plane is the one place left to run.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
