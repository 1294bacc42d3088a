apiVersion: pingcap.com/v1alpha1
kind: DMCluster
metadata: {name: db, namespace: tidb}
spec:
  version: v8.5.1
  enablePVReclaim: true
  master:
    baseImage: IMAGES/dm
    replicas: 3
    storageClassName: folders
    storageSize: 1Gi
    config: {}
  worker:
    baseImage: IMAGES/dm
    replicas: 2
    storageClassName: folders
    storageSize: 1Gi
    config: {}
