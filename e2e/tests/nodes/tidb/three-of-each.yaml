apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: db, namespace: tidb}
spec:
  version: v8.5.1
  helper: {image: "localhost/busybox:test"}
  configUpdateStrategy: RollingUpdate
  enablePVReclaim: true
  # Only a preference, so that a spare has somewhere to go when one of the three nodes is lost.
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector: {}
            matchLabelKeys: [app.kubernetes.io/component]
  # The failover periods are shorter than a reboot may take, so failover is off until the step that tests it.
  pd:
    baseImage: IMAGES/pd
    replicas: 3
    maxFailoverCount: 0
    storageClassName: folders
    requests: {storage: 1Gi}
    config:
      schedule: {max-store-down-time: 30s}
  tikv:
    baseImage: IMAGES/tikv
    replicas: 3
    maxFailoverCount: 0
    storageClassName: folders
    requests: {storage: 1Gi}
    config:
      storage: {reserve-space: 0MB, block-cache: {capacity: 128MB}}
      rocksdb: {max-open-files: 256}
      raftdb: {max-open-files: 256}
  tidb:
    baseImage: IMAGES/tidb
    replicas: 2
    maxFailoverCount: 0
    service: {type: ClusterIP}
    readinessProbe: {initialDelaySeconds: 1, periodSeconds: 1}
    terminationGracePeriodSeconds: 2
    config: {}
