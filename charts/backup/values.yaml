# The controller's image. The Jobs run it too.
image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-backup
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# false serves only the namespace of the locks (see leaderElection), with a Role in place of the ClusterRole.
clusterScoped: true
# Serve only the Backups, Restores, BackupSchedules and CompactBackups whose labels match, such as "team=shop,tier!=test".
selector: ""

# Where to create the Jobs' ServiceAccount, Role and RoleBinding, all named tidb-backup-manager. Each namespace must exist.
#
#   - namespace: shop
#     # Optional, as for a cloud identity.
#     annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/shop-backups"}
#     # Optional. For the Jobs of resources that name none.
#     imagePullSecrets: [{name: registry}]
jobAccounts: []

# For resources that have no toolImage.
toolImages:
  # Without a tag it gets that of the cluster's TiKV.
  br: pingcap/br
  dumpling: pingcap/dumpling:v8.5.3
  lightning: pingcap/tidb-lightning:v8.5.3

# The zone of cron expressions and of times without an offset, such as Europe/Berlin.
timeZone: UTC
# How often the state and the checkpoint of each log backup are read from PD.
logPollPeriod: 1m

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-backup.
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
