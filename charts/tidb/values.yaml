global:
  image:
    # Where you pushed the images. Empty means "localhost": images already loaded on the nodes.
    registry: ""
    # Empty means the chart's appVersion.
    tag: ""
  imagePullSecrets: []

# Each section below takes the values of the chart of that name.
# tidb-controller-manager's lock is looked for in this release's namespace, so install it in that program's.

# TidbCluster, TidbInitializer and TidbClusterAutoScaler.
tidb-cluster:
  enabled: true

# Backup, Restore, BackupSchedule and CompactBackup.
backup:
  enabled: true

# DMCluster.
dm-cluster:
  enabled: true

# TidbMonitor, TidbNGMonitoring and TidbDashboard.
tidb-monitoring:
  enabled: true
