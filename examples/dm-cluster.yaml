# Data Migration for two MySQL sources, with a third worker to take over from either.
#
#   kubectl apply --filename examples/dm-cluster.yaml
#   kubectl wait dmcluster/feed --for condition=Ready --timeout 10m
#   kubectl exec feed-dm-master-0 -- /dmctl --master-addr 127.0.0.1:8261 list-member
apiVersion: pingcap.com/v1alpha1
kind: DMCluster
metadata:
  name: feed
spec:
  version: v8.5.3
  configUpdateStrategy: RollingUpdate
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
  master:
    replicas: 3
    storageSize: 2Gi
    requests: {cpu: 100m, memory: 256Mi}
    config: {}
  worker:
    replicas: 3
    # A full import stages its dump here.
    storageSize: 50Gi
    requests: {cpu: 250m, memory: 1Gi}
    config: {}
