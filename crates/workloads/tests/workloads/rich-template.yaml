# Something of every sort that defaults or Go's encoding change.
metadata:
  labels: {app: shop}
  annotations: {note: "<a & b>", blank: null}
spec:
  hostNetwork: true
  hostPID: false
  automountServiceAccountToken: false
  tolerations: [{operator: Exists, value: ""}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]
  initContainers:
    - {name: pinned, image: "busybox:1"}
    - {name: floating, image: "host:5000/busybox", restartPolicy: Always, startupProbe: {grpc: {port: 9}}}
  containers:
    - name: shop
      image: shop:1
      args: []
      ports: [{containerPort: 80}]
      env:
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
      resources: {limits: {cpu: 1.5, memory: 0.1Gi}, requests: {cpu: 100u, memory: 1024Ki}}
      readinessProbe: {httpGet: {port: http}, periodSeconds: 0}
      lifecycle: {preStop: {httpGet: {port: 80}}, postStart: {sleep: {}}}
      securityContext: {runAsUser: 0}
  volumes:
    - {name: bare}
    - {name: host, hostPath: {path: /srv}}
    - {name: memory, emptyDir: {sizeLimit: 1.5Gi}}
    - {name: secret, secret: {secretName: shop, defaultMode: 0}}
    - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}}
    - name: mixed
      projected:
        sources:
          - serviceAccountToken: {path: token}
          - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
