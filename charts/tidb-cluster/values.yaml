# The controller's image. Each cluster's discovery service and initializer run it too.
image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-tidb-cluster
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# false serves only the namespace of the locks (see leaderElection), with a Role in place of most of the ClusterRole.
clusterScoped: true
# With clusterScoped false, which cluster-wide rights to ask for all the same.
clusterPermissions:
  # To move leaders off cordoned nodes, label stores and detect lost nodes.
  nodes: true
  # To set reclaim policies.
  persistentvolumes: true
  # To check that a volume can grow.
  storageclasses: true
# Serve only the TidbClusters, initializers and autoscalers whose labels match, such as "team=shop,tier!=test".
selector: ""
# Of AdvancedStatefulSet, AutoScaling and VolumeReplacing, as in {AutoScaling: true}.
featureGates: {}
# Stamp the time on each StatefulSet once a minute. Only upstream's pod webhook needs that.
periodicity: false

# How often a settled cluster's servers are asked how they are.
pollPeriod: 30s

failover:
  enabled: true
  # How long a member is unhealthy, or a store Down, before another is added.
  periods: {pd: 5m, tikv: 5m, tidb: 5m, tiflash: 5m}
  # Note in a failure's record that its node is lost: at once if it is not Ready, else after hardRecoveryPeriod.
  detectNodeFailure: false
  hardRecoveryPeriod: 24h

drain:
  # Keep PodDisruptionBudgets that follow the servers' health.
  budgets: true
  # How long a drain waits for a member's leaders to move.
  handoverTimeout: 10m
  # How long a drain waits for the other members to be healthy. 0s is for ever.
  holdLimit: 2h
  # How long a member that may be evicted keeps the others waiting.
  turn: 5m

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-tidb-cluster.
  leaseName: ""
  # Where tidb-controller-manager keeps its lock, and we ours. Nothing is written while that program holds it.
  # Empty means this release's namespace.
  upstreamNamespace: ""
  # The name of tidb-operator's Helm release, if that was installed with appendReleaseSuffix.
  upstreamRelease: ""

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
