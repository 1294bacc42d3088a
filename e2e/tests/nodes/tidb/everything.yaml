apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: db, namespace: tidb}
spec:
  version: v8.3.0
  helper: {image: "localhost/busybox:test"}
  pd:
    baseImage: IMAGES/pd
    mode: ms
    replicas: 1
    storageClassName: folders
    requests: {storage: 1Gi}
    config:
      replication: {max-replicas: 1}
  pdms:
    - {name: tso, baseImage: IMAGES/pd, replicas: 1}
    - {name: scheduling, baseImage: IMAGES/pd, replicas: 1}
  tikv:
    baseImage: IMAGES/tikv
    replicas: 1
    storageClassName: folders
    requests: {storage: 1Gi}
    separateRocksDBLog: true
    terminationGracePeriodSeconds: 2
    config:
      storage: {reserve-space: 0MB, block-cache: {capacity: 128MB}}
  tiflash:
    baseImage: IMAGES/tiflash
    replicas: 1
    terminationGracePeriodSeconds: 2
    storageClaims:
      - {storageClassName: folders, resources: {requests: {storage: 1Gi}}}
  pump:
    baseImage: IMAGES/tidb-binlog
    replicas: 1
    storageClassName: folders
    requests: {storage: 1Gi}
    terminationGracePeriodSeconds: 2
    config:
      storage: {stop-write-at-available-space: 100MiB}
  tidb:
    baseImage: IMAGES/tidb
    replicas: 1
    env: [{name: STAND_IN_SQL_SERVER, value: "SQL_ADDRESS"}]
    readinessProbe: {initialDelaySeconds: 1, periodSeconds: 1}
    terminationGracePeriodSeconds: 2
    config: {}
  ticdc:
    baseImage: IMAGES/ticdc
    replicas: 1
  tiproxy:
    baseImage: IMAGES/tiproxy
    version: v1.3.0
    replicas: 1
