# A small TiDB cluster that stays up when any one node is lost or drained.
# It needs three nodes and a default StorageClass. On exactly three, the spares that a failover adds stay Pending.
#
#   kubectl apply --filename examples/tidb-cluster.yaml
#   kubectl wait tidbcluster/orders --for condition=Ready --timeout 10m
#   kubectl port-forward service/orders-tidb 4000
#   mysql --host 127.0.0.1 --port 4000 --user root --password   # root's is in the Secret orders-init
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata:
  name: orders
spec:
  version: v8.5.3
  # A change of config restarts the servers one at a time, so that it takes effect.
  configUpdateStrategy: RollingUpdate
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
  pd:
    replicas: 3
    requests: {cpu: 100m, memory: 256Mi, storage: 2Gi}
    config: |
      [replication]
      location-labels = ["host"]
  tikv:
    replicas: 3
    requests: {cpu: 250m, memory: 1Gi, storage: 10Gi}
    # Sized for a trial: by default TiKV takes a share of the node's memory, and sets aside 5 GB of its disk.
    config: |
      [storage]
      reserve-space = "512MB"
      [storage.block-cache]
      capacity = "256MB"
  tidb:
    replicas: 2
    requests: {cpu: 100m, memory: 512Mi}
    service:
      type: ClusterIP
    initializer:
      createPassword: true
    config: {}
