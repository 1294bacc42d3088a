apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: remote
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.5.0}
    storage:
      files:
        - path: /etc/local
        - path: /etc/remote
          contents:
            source: https://example.test/file
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  nodeSelector: {matchLabels: {role: worker}}
  maxUnavailable: half
---
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata:
  name: Shop
  labels:
    tier: 1
spec:
  version: v8.5.3
  pvReclaimPolcy: Retain
  pd:
    replicas: "3"
    requests: {storage: 10 GB}
---
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata: {name: db}
spec:
  version: v8.5.3
  pd:
    replicas: 3
    requests: {storage: 1Gi}
    config: "[log"
---
apiVersion: pingcap.com/v1alpha1
kind: BackupSchedule
metadata: {name: nightly}
spec:
  schedule: "61 * * * *"
  backupTemplate:
    br: {cluster: db}
    s3: {provider: aws, bucket: backups}
---
apiVersion: pingcap.com/v1alpha1
kind: Restore
metadata: {name: drill}
spec:
  restoreMode: sideways
---
apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata: {name: fleet}
spec:
  hostCluster:
    networking:
      dnsDomain: not_a_domain
---
apiVersion: apps.kruise.io/v1alpha1
kind: CloneSet
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: other}
    spec:
      containers:
        - name: main
          imagee: httpd
---
apiVersion: install.istio.io/v1alpha1
kind: IstioOperator
metadata: {name: mesh}
spec:
  values:
    pilot:
      replicaCont: 2
---
apiVersion: apps.kruise.io/v1alpha1
kind: Cloneset
metadata: {name: web}
---
apiVersion: apps.kruise.io/v1
kind: CloneSet
metadata: {name: web}
---
apiVersion: pingcap.com/v1alpha1
kind: TidbMonitor
metadata: {name: watch}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: other}
