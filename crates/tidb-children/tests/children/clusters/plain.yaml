# Every component, with as little set as each allows.
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: orders, namespace: db, uid: orders-uid}
spec:
  version: v8.5.3
  pd: {replicas: 3, requests: {storage: 10Gi}, config: {}}
  tikv: {replicas: 3, requests: {storage: 100Gi}, config: {}}
  tidb: {replicas: 2, config: {}, service: {}}
  tiflash:
    replicas: 1
    storageClaims: [{resources: {requests: {storage: 100Gi}}}]
  ticdc: {replicas: 1}
  tiproxy: {replicas: 1, version: v1.3.0}
  pump: {replicas: 1, requests: {storage: 10Gi}}
