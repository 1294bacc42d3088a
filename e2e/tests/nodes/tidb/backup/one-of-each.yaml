apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: db, namespace: tidb}
spec:
  version: v8.5.3
  helper: {image: "localhost/busybox:test"}
  pd:
    baseImage: IMAGES/pd
    replicas: 1
    storageClassName: folders
    requests: {storage: 1Gi}
    config:
      replication: {max-replicas: 1}
  tikv:
    baseImage: IMAGES/tikv
    replicas: 1
    storageClassName: folders
    requests: {storage: 1Gi}
    terminationGracePeriodSeconds: 2
    config:
      storage: {reserve-space: 0MB, block-cache: {capacity: 128MB}}
      # By default a real log's checkpoint is minutes behind.
      log-backup: {max-flush-interval: 30s}
  tidb:
    baseImage: IMAGES/tidb
    replicas: 1
    readinessProbe: {initialDelaySeconds: 1, periodSeconds: 1}
    terminationGracePeriodSeconds: 2
    config: {}
