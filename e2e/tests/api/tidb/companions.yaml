# StatefulSets of a DMCluster `db`, and of a monitor, an NG monitoring and a dashboard called `watch`, in the shape that
# tidb-operator v1.6 gives them. Where a takeover must not care what a script says, it is neither upstream's nor ours.
db-dm-master:
  owner: DMCluster
  labels: {name: dm-cluster, instance: db, component: dm-master}
  annotations: {prometheus.io/scrape: "true", prometheus.io/path: /metrics, prometheus.io/port: "8261"}
  service: db-dm-master-peer
  claim: dm-master
  configMap: {name: db-dm-master, data: {config-file: "", startup-script: "echo another hand starts a master"}}
  pod:
    volumes:
      - &annotations
        name: annotations
        downwardAPI: {items: [{path: annotations, fieldRef: {fieldPath: metadata.annotations}}]}
      - {name: config, configMap: {name: db-dm-master, items: [{key: config-file, path: dm-master.toml}]}}
      - {name: startup-script, configMap: {name: db-dm-master, items: [{key: startup-script, path: dm_master_start_script.sh}]}}
    containers:
      - name: dm-master
        image: pingcap/dm:v8.5.2
        command: [/bin/sh, /usr/local/bin/dm_master_start_script.sh]
        ports: [{name: peer, containerPort: 8291}, {name: client, containerPort: 8261}]
        env:
          - &namespace {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          - {name: PEER_SERVICE_NAME, value: db-dm-master-peer}
          - {name: SERVICE_NAME, value: db-dm-master}
          - {name: SET_NAME, value: db-dm-master}
          - &zone {name: TZ, value: UTC}
        volumeMounts:
          - &podinfo {name: annotations, readOnly: true, mountPath: /etc/podinfo}
          - {name: config, readOnly: true, mountPath: /etc/dm-master}
          - &scripts {name: startup-script, readOnly: true, mountPath: /usr/local/bin}
          - {name: dm-master, mountPath: /var/lib/dm-master}

db-dm-worker:
  owner: DMCluster
  labels: {name: dm-cluster, instance: db, component: dm-worker}
  annotations: {prometheus.io/scrape: "true", prometheus.io/path: /metrics, prometheus.io/port: "8262"}
  service: db-dm-worker-peer
  claim: dm-worker
  configMap: {name: db-dm-worker, data: {config-file: "", startup-script: "echo another hand starts a worker"}}
  pod:
    volumes:
      - *annotations
      - {name: config, configMap: {name: db-dm-worker, items: [{key: config-file, path: dm-worker.toml}]}}
      - {name: startup-script, configMap: {name: db-dm-worker, items: [{key: startup-script, path: dm_worker_start_script.sh}]}}
    containers:
      - name: dm-worker
        image: pingcap/dm:v8.5.2
        command: [/bin/sh, /usr/local/bin/dm_worker_start_script.sh]
        ports: [{name: client, containerPort: 8262}]
        env:
          - *namespace
          - {name: CLUSTER_NAME, value: db}
          - {name: HEADLESS_SERVICE_NAME, value: db-dm-worker-peer}
          - {name: SET_NAME, value: db-dm-worker}
          - *zone
        volumeMounts:
          - *podinfo
          - {name: config, readOnly: true, mountPath: /etc/dm-worker}
          - *scripts
          - {name: dm-worker, mountPath: /var/lib/dm-worker}

watch-monitor:
  owner: TidbMonitor
  labels: {name: tidb-cluster, instance: watch, component: monitor}
  service: watch-monitor
  pod:
    serviceAccountName: watch-monitor
    volumes:
      - {name: tidbmonitor, emptyDir: {}}
      - {name: prometheus-config, configMap: {name: watch-monitor}}
      - {name: prometheus-rules, emptyDir: {}}
      - {name: prometheus-config-out, emptyDir: {}}
      - {name: tls-assets, secret: {secretName: tidbmonitor-watch-tls-assets}}
    initContainers:
      - name: monitor-initializer
        image: pingcap/tidb-monitor-initializer:v8.5.2
        command: [/bin/sh, -c, echo another hand unpacks the rules]
        env:
          - {name: PROM_CONFIG_PATH, value: /prometheus-rules}
          - {name: PROM_PERSISTENT_DIR, value: /data}
          - {name: GF_TIDB_PROMETHEUS_URL, value: "http://127.0.0.1:9090"}
          - {name: TIDB_VERSION, value: "tidb:v8.5.2"}
          - *zone
          - {name: TIDB_ENABLE_BINLOG, value: "false"}
          - {name: TIDB_CLUSTER_NAME, value: db}
          - {name: TIDB_CLUSTER_NAMESPACE, value: $NS}
        volumeMounts:
          - &rules {name: prometheus-rules, mountPath: /prometheus-rules}
          - &data {name: tidbmonitor, mountPath: /data}
    containers:
      - name: prometheus
        image: prom/prometheus:v2.53.3
        command:
          - /bin/sh
          - -c
          - >-
            echo another hand fills in the config && /bin/prometheus --web.enable-admin-api --web.enable-lifecycle
            --config.file=/etc/prometheus/config_out/prometheus.yml --storage.tsdb.path=/data/prometheus
            --storage.tsdb.retention.time=0d
        ports: [{name: prometheus, containerPort: 9090}]
        env:
          - &pod {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - *namespace
          - {name: SHARD, value: "0"}
          - *zone
        volumeMounts:
          - {name: prometheus-config-out, mountPath: /etc/prometheus/config_out}
          - {name: prometheus-config, readOnly: true, mountPath: /etc/prometheus/config}
          - *data
          - *rules
          - {name: tls-assets, readOnly: true, mountPath: /var/lib/cluster-assets-tls}
        readinessProbe: {httpGet: {path: /-/ready, port: 9090}, timeoutSeconds: 3, periodSeconds: 5, failureThreshold: 120}
      - name: reloader
        image: pingcap/tidb-monitor-reloader:v1.0.1
        command:
          - /bin/reload
          - --root-store-path=/data
          - --sub-store-path=tidb:v8.5.2
          - --watch-path=/prometheus-rules/rules
          - --prometheus-url=http://127.0.0.1:9090
        ports: [{name: reloader, containerPort: 9089}]
        env: [*zone]
        volumeMounts: [*rules, *data]

watch-ng-monitoring:
  owner: TidbNGMonitoring
  labels: {name: tidb-ng-monitoring, instance: watch, component: ng-monitoring}
  service: watch-ng-monitoring
  claim: ng-monitoring
  configMap: {name: watch-ng-monitoring-3961393, data: {config-file: ""}}
  pod:
    volumes:
      - {name: config, configMap: {name: watch-ng-monitoring-3961393, items: [{key: config-file, path: ng-monitoring.toml}]}}
    containers:
      - name: ng-monitoring
        image: pingcap/ng-monitoring:v8.5.2
        command: [/bin/sh, -c, echo another hand starts it]
        ports: [{name: ng-monitoring, containerPort: 12020}]
        env: [{name: HEADLESS_SERVICE_NAME, value: watch-ng-monitoring}, *pod]
        volumeMounts:
          - {name: config, readOnly: true, mountPath: /etc/ng-monitoring}
          - {name: ng-monitoring, mountPath: /var/lib/ng-monitoring}

watch-tidb-dashboard:
  owner: TidbDashboard
  labels: {name: tidb-dashboard, instance: watch, component: tidb-dashboard}
  service: watch-tidb-dashboard-exposed
  claim: tidb-dashboard-data
  pod:
    containers:
      - name: tidb-dashboard
        image: pingcap/tidb-dashboard
        args:
          - -h=0.0.0.0
          - -p=12333
          - --data-dir=/var/lib/tidb-dashboard-data
          - --temp-dir=/var/lib/tidb-dashboard-data
          - --path-prefix=
          - --feature-version=v8.5.2
          - --experimental=false
          - --telemetry=true
          - --pd=http://db-pd.$NS:2379
        ports: [{name: tidb-dashboard, containerPort: 12333}]
        volumeMounts: [{name: tidb-dashboard-data, mountPath: /var/lib/tidb-dashboard-data}]
