# Monitors whose configs differ in every way that a spec can make them. Each is laid over the least that a spec needs.
plain: {}
tls:
  clusters: [{name: db}, {name: safe}]
far:
  clusterScoped: true
  clusters: [{name: safe, namespace: far}]
dm:
  clusters: []
  dm:
    clusters: [{name: sync}]
    initializer: {baseImage: pingcap/dm-monitor-initializer, version: v8.5.2}
shards:
  shards: 3
  replicas: 2
  replicaExternalLabelName: copy
  externalLabels: {region: "north: 'east'\n# up", answer: "42", toggle: "no"}
alerts:
  alertmanagerURL: https://alerts.test/under
  replicaExternalLabelName: ""
rules:
  enableAlertRules: true
  prometheus:
    config: {ruleConfigRef: {name: rules}}
remote:
  prometheus:
    remoteWrite:
      - url: https://one.test/write
        name: one
        remoteTimeout: 1m30s
        headers: {X-Scope: "a: b"}
        basicAuth:
          username: {name: login, key: user}
          password: {name: login, key: password}
        tlsConfig:
          serverName: one.test
          ca: {secret: {name: safe-cluster-client-secret, key: ca.crt}}
          cert: {secret: {name: safe-cluster-client-secret, key: tls.crt}}
          keySecret: {name: safe-cluster-client-secret, key: tls.key}
        queueConfig: {capacity: 500, maxShards: 4, batchSendDeadline: 5000000000, minBackoff: 30000000}
        metadataConfig: {send: true, sendInterval: 2m}
        writeRelabelConfigs:
          - {sourceLabels: [__name__], regex: "go_.*", action: drop}
          - {sourceLabels: [instance], modulus: 4, targetLabel: part, action: hashmod}
      - {url: "http://two.test/write", bearerToken: hunter2, proxyUrl: "http://proxy.test:3128"}
