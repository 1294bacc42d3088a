# The children of a cluster called `db`, in the shape that tidb-operator v1.6 gives them. The test adds labels,
# owners and annotations. The start scripts are neither upstream's nor ours: a takeover must not care what they say.
# A log follower's command is compared, since it alone names the file.
pd:
  services:
    db-pd: {type: ClusterIP, ports: [{name: client, port: 2379}]}
    db-pd-peer: {clusterIP: None, ports: [{name: tcp-peer-2380, port: 2380}, {name: tcp-peer-2379, port: 2379}]}
  configMap:
    name: db-pd-6130373
    data: {config-file: "", startup-script: "echo another hand starts PD\n"}
  scrapePort: "2379"
  claim: pd
  pod:
    volumes:
      - &annotations
        name: annotations
        downwardAPI: {items: [{path: annotations, fieldRef: {fieldPath: metadata.annotations}}]}
      - {name: config, configMap: {name: db-pd-6130373, items: [{key: config-file, path: pd.toml}]}}
      - {name: startup-script, configMap: {name: db-pd-6130373, items: [{key: startup-script, path: pd_start_script.sh}]}}
    containers:
      - name: pd
        image: pingcap/pd:v8.5.2
        command: [/bin/sh, /usr/local/bin/pd_start_script.sh]
        ports: [{name: server, containerPort: 2380}, {name: client, containerPort: 2379}]
        env:
          - &namespace {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          - {name: PEER_SERVICE_NAME, value: db-pd-peer}
          - {name: SERVICE_NAME, value: db-pd}
          - {name: SET_NAME, value: db-pd}
          - {name: TZ}
        volumeMounts:
          - &podinfo {name: annotations, readOnly: true, mountPath: /etc/podinfo}
          - {name: config, readOnly: true, mountPath: /etc/pd}
          - &scripts {name: startup-script, readOnly: true, mountPath: /usr/local/bin}
          - {name: pd, mountPath: /var/lib/pd}

tikv:
  services:
    db-tikv-peer: {clusterIP: None, ports: [{name: peer, port: 20160}]}
  configMap:
    name: db-tikv-3461343
    data: {config-file: "[log]\n  level = \"warn\"\n", startup-script: "echo another hand starts TiKV\n"}
  scrapePort: "20180"
  claim: tikv
  pod:
    volumes:
      - *annotations
      - {name: config, configMap: {name: db-tikv-3461343, items: [{key: config-file, path: tikv.toml}]}}
      - {name: startup-script, configMap: {name: db-tikv-3461343, items: [{key: startup-script, path: tikv_start_script.sh}]}}
    containers:
      - name: tikv
        image: pingcap/tikv:v8.5.2
        command: [/bin/sh, /usr/local/bin/tikv_start_script.sh]
        ports: [{name: server, containerPort: 20160}]
        env:
          - *namespace
          - &cluster {name: CLUSTER_NAME, value: db}
          - {name: HEADLESS_SERVICE_NAME, value: db-tikv-peer}
          - {name: CAPACITY, value: "0"}
          - {name: TZ}
        volumeMounts:
          - *podinfo
          - {name: tikv, mountPath: /var/lib/tikv}
          - {name: config, readOnly: true, mountPath: /etc/tikv}
          - *scripts
        securityContext: {privileged: false}

tidb:
  services:
    db-tidb: {type: ClusterIP, ports: [{name: mysql-client, port: 4000}, {name: status, port: 10080}]}
    db-tidb-peer: {clusterIP: None, ports: [{name: status, port: 10080}]}
  configMap:
    name: db-tidb-6462366
    data: {config-file: "[log]\n  [log.file]\n    max-backups = 3\n", startup-script: "echo another hand starts TiDB\n"}
  scrapePort: "10080"
  pod:
    volumes:
      - *annotations
      - {name: config, configMap: {name: db-tidb-6462366, items: [{key: config-file, path: tidb.toml}]}}
      - {name: startup-script, configMap: {name: db-tidb-6462366, items: [{key: startup-script, path: tidb_start_script.sh}]}}
      - {name: slowlog, emptyDir: {}}
    containers:
      - name: slowlog
        image: busybox:1.26.2
        command: [sh, -c, touch /var/log/tidb/slowlog; tail -n0 -F /var/log/tidb/slowlog;]
        volumeMounts: [&slowlog {name: slowlog, mountPath: /var/log/tidb}]
      - name: tidb
        image: pingcap/tidb:v8.5.2
        command: [/bin/sh, /usr/local/bin/tidb_start_script.sh]
        ports: [{name: server, containerPort: 4000}, {name: status, containerPort: 10080}]
        env:
          - *cluster
          - {name: TZ}
          - {name: BINLOG_ENABLED, value: "true"}
          - {name: SLOW_LOG_FILE, value: /var/log/tidb/slowlog}
          - &pod {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - *namespace
          - {name: HEADLESS_SERVICE_NAME, value: db-tidb-peer}
        volumeMounts: [*podinfo, {name: config, readOnly: true, mountPath: /etc/tidb}, *scripts, *slowlog]
        readinessProbe: {tcpSocket: {port: 4000}, initialDelaySeconds: 10}

tiflash:
  services:
    db-tiflash-peer:
      clusterIP: None
      ports: [{name: tiflash, port: 3930}, {name: proxy, port: 20170}, {name: metrics, port: 8234}, {name: proxy-metrics, port: 20292}]
  configMap:
    name: db-tiflash-3963623
    data:
      config_templ.toml: |
        tmp_path = "/data0/tmp"
        logger = {errorlog = "/data0/logs/error.log", log = "/data0/logs/server.log"}
        raft = {pd_addr = "db-pd.$NS.svc:2379"}
        storage = {main = {dir = ["/data0/db"]}, raft = {dir = ["/data0/kvstore"]}}
        [flash]
          service_addr = "0.0.0.0:3930"
          tidb_status_addr = "db-tidb.$NS.svc:10080"
          flash_cluster = {log = "/data0/logs/flash_cluster_manager.log"}
          [flash.proxy]
            addr = "0.0.0.0:20170"
            advertise-addr = "db-tiflash-POD_NUM.db-tiflash-peer.$NS.svc:20170"
            config = "/data0/proxy.toml"
            data-dir = "/data0/proxy"
      proxy_templ.toml: |
        log-level = "info"
        [server]
          advertise-status-addr = "db-tiflash-POD_NUM.db-tiflash-peer.$NS.svc:20292"
          engine-addr = "db-tiflash-POD_NUM.db-tiflash-peer.$NS.svc:3930"
          status-addr = "0.0.0.0:20292"
  scrapePort: "8234"
  annotations: {tiflash.proxy.prometheus.io/port: "20292"}
  claim: data0
  pod:
    volumes: [*annotations, {name: config, configMap: {name: db-tiflash-3963623}}]
    initContainers:
      - name: init
        image: busybox:1.26.2
        command: [sh, -c, echo another hand fills in the templates]
        env: [*pod]
        volumeMounts: [&data0 {name: data0, mountPath: /data0}, {name: config, readOnly: true, mountPath: /etc/tiflash}]
    containers:
      - name: tiflash
        image: pingcap/tiflash:v8.5.2
        command: [/bin/sh, -c, echo another hand starts TiFlash]
        ports:
          - {name: tiflash, containerPort: 3930}
          - {name: proxy, containerPort: 20170}
          - {name: tcp, containerPort: 9000}
          - {name: http, containerPort: 8123}
          - {name: internal, containerPort: 9009}
          - {name: metrics, containerPort: 8234}
        env:
          - *namespace
          - *cluster
          - {name: HEADLESS_SERVICE_NAME, value: db-tiflash-peer}
          - {name: CAPACITY, value: "0"}
          - {name: TZ, value: UTC}
        volumeMounts: [*podinfo, *data0]
        securityContext: {privileged: false}
      - name: serverlog
        image: busybox:1.26.2
        command: [sh, -c, touch /data0/logs/server.log; tail -n0 -F /data0/logs/server.log;]
        volumeMounts: [*data0]
      - name: errorlog
        image: busybox:1.26.2
        command: [sh, -c, touch /data0/logs/error.log; tail -n0 -F /data0/logs/error.log;]
        volumeMounts: [*data0]
      - name: clusterlog
        image: busybox:1.26.2
        command: [sh, -c, touch /data0/logs/flash_cluster_manager.log; tail -n0 -F /data0/logs/flash_cluster_manager.log;]
        volumeMounts: [*data0]

ticdc:
  services:
    db-ticdc-peer: {clusterIP: None, ports: [{name: ticdc, port: 8301}]}
  scrapePort: "8301"
  pod:
    containers:
      - name: ticdc
        image: pingcap/ticdc:v8.5.2
        command: [/bin/sh, -c, echo another hand starts TiCDC]
        ports: [{name: ticdc, containerPort: 8301}]
        env: [*pod, *namespace, {name: HEADLESS_SERVICE_NAME, value: db-ticdc-peer}, {name: TZ, value: UTC}]

pump:
  services:
    db-pump: {clusterIP: None, ports: [{name: pump, port: 8250}]}
  configMap:
    name: db-pump-3161313
    data: {pump-config: ""}
  scrapePort: "8250"
  claim: data
  pod:
    volumes: [{name: config, configMap: {name: db-pump-3161313, items: [{key: pump-config, path: pump.toml}]}}]
    containers:
      - name: pump
        image: pingcap/tidb-binlog:v8.5.2
        command: [/bin/sh, -c, echo another hand starts Pump]
        ports: [{name: pump, containerPort: 8250}]
        volumeMounts: [{name: data, mountPath: /data}, {name: config, mountPath: /etc/pump}]
        readinessProbe: {tcpSocket: {port: 8250}}
