image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-tidb-monitoring
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# false serves only the namespace of the locks (see leaderElection), with a Role in place of most of the ClusterRole.
clusterScoped: true
# With clusterScoped false, whether to ask all the same for the right to set the reclaim policies of volumes.
setReclaimPolicies: true
# Serve only the TidbMonitors, TidbNGMonitorings and TidbDashboards whose labels match, such as "team=shop,tier!=test".
selector: ""
# Such as {AdvancedStatefulSet: true}.
featureGates: {}

# How often the Secrets and ConfigMaps that a spec names are read again.
pollPeriod: 1m

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-tidb-monitoring.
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
