# Every component, with TLS and most of what can be set.
apiVersion: pingcap.com/v1alpha1
kind: TidbCluster
metadata:
  name: ledger
  namespace: db
  uid: ledger-uid
  labels: {app.kubernetes.io/instance: books}
spec:
  version: v8.5.3
  timezone: Europe/Oslo
  clusterDomain: east.example
  configUpdateStrategy: RollingUpdate
  enableDynamicConfiguration: true
  preferIPv6: true
  startScriptVersion: v2
  startScriptV2FeatureFlags: [WaitForDnsNameIpMatch]
  tlsCluster: {enabled: true, enableDiscoveryMTLS: true}
  helper: {image: "busybox:1.37", imagePullPolicy: Always}
  imagePullSecrets: [{name: registry}]
  serviceAccount: database
  priorityClassName: storage
  labels: {team: payments, app.kubernetes.io/component: overruled}
  annotations: {prometheus.io/scrape: "false"}
  nodeSelector: {pool: database, disk: any}
  tolerations: [{key: dedicated, operator: Exists}]
  topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone}]
  discovery:
    automountServiceAccountToken: false
    livenessProbe: {periodSeconds: 20}
    limits: {memory: 64Mi}
    env: [{name: RUST_LOG, value: debug}]
  pd:
    replicas: 3
    mode: ms
    requests: {storage: 10Gi, cpu: 500m}
    storageClassName: fast
    dataSubDir: data
    initWaitTime: 2
    startTimeout: 60
    mountClusterClientSecret: true
    enableDashboardInternalProxy: true
    readinessProbe: {initialDelaySeconds: 3}
    service: {type: NodePort, portName: api, labels: {exposed: "yes"}}
    config:
      schedule: {tolerant-size-ratio: 5, region-schedule-limit: 5}
      replication: {location-labels: [zone, host]}
  pdms:
    - {name: tso, replicas: 2, mountClusterClientSecret: true}
    - name: scheduling
      replicas: 2
      config: {log: {level: warn}}
      storageVolumes: [{name: log, storageSize: 1Gi, mountPath: /var/log/pd}]
  tikv:
    replicas: 3
    hostNetwork: true
    requests: {storage: 100Gi, cpu: "4"}
    limits: {storage: 90Gi, memory: 16Gi}
    nodeSelector: {disk: nvme}
    annotations: {tidb.pingcap.com/sysctl-init: "true"}
    podSecurityContext: {fsGroup: 2000, sysctls: [{name: net.core.somaxconn, value: "32768"}]}
    env: [{name: TZ, value: overruled}, {name: STORE_LABELS, value: tier=hot}]
    enableNamedStatusPort: true
    separateRocksDBLog: true
    separateRaftLog: true
    raftLogVolumeName: raft
    logTailer: {limits: {memory: 32Mi}}
    storageClassName: fast
    storageVolumes: [{name: raft, storageSize: 10Gi, mountPath: /var/lib/raft}]
    config: |
      [pessimistic-txn]
      wait-for-lock-timeout = "1000"
      [security]
      ca-path = "overruled"
  tidb:
    replicas: 2
    tlsClient: {enabled: true}
    tokenBasedAuthEnabled: true
    bootstrapSQLConfigMapName: first-statements
    plugins: [audit-1, allow-1]
    arguments: [--temp-dir=/scratch]
    readinessProbe: {type: command, periodSeconds: 5}
    terminationGracePeriodSeconds: 120
    lifecycle: {preStop: {exec: {command: [sleep, "10"]}}}
    customizedStartupProbe: {image: "probes:1", binaryName: warm, args: [--quick], periodSeconds: 2}
    additionalVolumes: [{name: scratch, emptyDir: {}}]
    additionalVolumeMounts: [{name: scratch, mountPath: /scratch}]
    initContainers: [{name: prepare, image: "tools:1"}]
    additionalContainers:
      - {name: agent, image: "agent:1"}
      - name: tidb
        image: mirror/tidb:v8.5.3
        env: [{name: GOGC, value: "200"}, {name: BINLOG_ENABLED, value: "false"}]
        ports: [{name: extra, containerPort: 9999}]
    service:
      type: LoadBalancer
      port: 3306
      externalTrafficPolicy: Local
      loadBalancerSourceRanges: [10.0.0.0/8]
      annotations: {example.com/internal: "true"}
      additionalPorts: [{name: extra, port: 9999}]
    config: |
      [log.file]
      max-days = 7
  tiflash:
    replicas: 1
    privileged: true
    annotations: {tiflash.tidb.pingcap.com/mount-cm-in-tiflash-container: "true"}
    storageClaims:
      - {resources: {requests: {storage: 100Gi}}, storageClassName: fast}
      - {resources: {requests: {storage: 1Ti}}}
    config:
      config: |
        [logger]
        log = "/data1/logs/server.log"
        [security]
        cert_allowed_cn = ["tidb"]
  ticdc:
    replicas: 2
    statefulSetUpdateStrategy: OnDelete
    tlsClientSecretNames: [kafka]
    config: |
      tz = "UTC"
      gc-ttl = 3600
      capture-session-ttl = 20
  tiproxy:
    replicas: 2
    version: v1.3.0
    certLayout: v1
  pump:
    replicas: 1
    hostNetwork: true
    setTimeZone: true
    requests: {storage: 10Gi}
    config: {gc: 7, log-level: warn}
