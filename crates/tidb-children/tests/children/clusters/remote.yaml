# Stores and SQL servers that join a cluster in another Kubernetes cluster.
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: west, namespace: db, uid: west-uid}
spec:
  version: v7.5.0
  acrossK8s: true
  clusterDomain: west.example
  cluster: {name: east, namespace: home, clusterDomain: east.example}
  tikv: {replicas: 3, requests: {storage: 100Gi}, config: {}}
  tidb: {replicas: 1, config: {}}
  tiflash:
    replicas: 1
    storageClaims: [{resources: {requests: {storage: 100Gi}}}]
  ticdc: {replicas: 1}
  pump: {replicas: 1, requests: {storage: 10Gi}}
