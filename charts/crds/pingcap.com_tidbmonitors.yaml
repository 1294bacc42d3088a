# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbmonitors.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbMonitor
    plural: tidbmonitors
    shortNames:
    - tm
    singular: tidbmonitor
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.statefulSet.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Prometheus that scrapes TiDB and DM clusters, and a Grafana that shows them.
        properties:
          spec:
            description: What is scraped, and the containers of each pod.
            properties:
              additionalContainers:
                description: More containers. One with the name of a built-in container is merged into it.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              additionalVolumes:
                description: More volumes.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              alertManagerRulesVersion:
                description: Names the folder of edited rules. By default the initializer's version.
                type: string
              alertmanagerURL:
                description: The host and port of an Alertmanager. It switches the alert rules on.
                type: string
              annotations:
                additionalProperties:
                  type: string
                description: Annotations of the pods and the Services.
                type: object
              automountServiceAccountToken:
                description: With false, the token is mounted by a volume of the pod.
                type: boolean
              clusterScoped:
                description: >-
                  Lets Prometheus list pods in all namespaces, which clusters in other namespaces
                  need.
                type: boolean
              clusters:
                description: The TidbClusters to scrape.
                items:
                  description: Names a TidbCluster.
                  properties:
                    clusterDomain:
                      description: The DNS domain of the Kubernetes cluster it runs in.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace. This cluster's by default.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              dm:
                description: The DMClusters to scrape.
                properties:
                  clusters:
                    description: The clusters.
                    items:
                      description: Names a TidbCluster.
                      properties:
                        clusterDomain:
                          description: The DNS domain of the Kubernetes cluster it runs in.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. This cluster's by default.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  initializer:
                    description: The init container whose image holds DM's dashboards and rules.
                    properties:
                      baseImage:
                        description: The image without its tag.
                        type: string
                      claims:
                        description: Has no effect.
                        items:
                          properties:
                            name:
                              description: The claim's name in the pod.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      envs:
                        additionalProperties:
                          type: string
                        description: Variables, which win over the built-in ones.
                        type: object
                      imagePullPolicy:
                        description: When the image is pulled.
                        type: string
                      limits:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: The most that it may use.
                        type: object
                      requests:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: The resources that it is sure of.
                        type: object
                      securityContext:
                        description: Its security settings.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        description: The tag.
                        type: string
                    type: object
                type: object
              enableAlertRules:
                description: Evaluates the alert rules without an Alertmanager too.
                type: boolean
              externalLabels:
                additionalProperties:
                  type: string
                description: Labels on what leaves Prometheus.
                type: object
              grafana:
                description: Grafana.
                properties:
                  additionalVolumeMounts:
                    description: Mounts of additionalVolumes.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  envs:
                    additionalProperties:
                      type: string
                    description: Variables, which win over the built-in ones.
                    type: object
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  ingress:
                    description: An Ingress for the first shard.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      hosts:
                        description: The names under which it serves.
                        items:
                          type: string
                        type: array
                      tls:
                        description: Its certificates.
                        items:
                          description: A certificate of an Ingress.
                          properties:
                            hosts:
                              description: The names that it is for.
                              items:
                                type: string
                              type: array
                            secretName:
                              description: Its Secret.
                              type: string
                          type: object
                        type: array
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  logLevel:
                    description: How much it logs.
                    type: string
                  password:
                    description: The administrator's password. Prefer passwordSecret.
                    type: string
                  passwordSecret:
                    description: The password, from a Secret.
                    properties:
                      key:
                        description: The key.
                        type: string
                      name:
                        description: The object.
                        type: string
                      optional:
                        description: Whether it may be missing.
                        type: boolean
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: Its Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      clusterIP:
                        description: The address to ask for.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      loadBalancerClass:
                        description: Which load balancer serves it.
                        type: string
                      loadBalancerIP:
                        description: The address to ask the load balancer for.
                        type: string
                      loadBalancerSourceRanges:
                        description: The networks that the load balancer admits.
                        items:
                          type: string
                        type: array
                      port:
                        description: The port that clients connect to.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      portName:
                        description: The name of that port.
                        type: string
                      type:
                        description: ClusterIP, NodePort or LoadBalancer.
                        type: string
                    type: object
                  username:
                    description: The administrator's name.
                    type: string
                  usernameSecret:
                    description: The name, from a Secret.
                    properties:
                      key:
                        description: The key.
                        type: string
                      name:
                        description: The object.
                        type: string
                      optional:
                        description: Whether it may be missing.
                        type: boolean
                    type: object
                  version:
                    description: The tag.
                    type: string
                type: object
              imagePullPolicy:
                description: When images are pulled, unless a container says.
                type: string
              imagePullSecrets:
                description: Credentials for pulling images.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              initializer:
                description: The init container, whose image holds the dashboards and the alert rules.
                properties:
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  envs:
                    additionalProperties:
                      type: string
                    description: Variables, which win over the built-in ones.
                    type: object
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  version:
                    description: The tag.
                    type: string
                type: object
              kubePrometheusURL:
                description: Another Prometheus for Grafana, with the nodes' metrics.
                type: string
              labels:
                additionalProperties:
                  type: string
                description: Labels of the pods and the Services.
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have.
                type: object
              persistent:
                description: Keeps the data on a volume. It cannot be changed later.
                type: boolean
              podSecurityContext:
                description: Security settings of each pod.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preferIPv6:
                description: Gives the Services an address of each family, where the cluster has both.
                type: boolean
              prometheus:
                description: Prometheus.
                properties:
                  additionalVolumeMounts:
                    description: Mounts of additionalVolumes.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  config:
                    description: Your own config, rules and flags.
                    properties:
                      commandOptions:
                        description: More flags, split as a shell would.
                        items:
                          type: string
                        type: array
                      configMapRef:
                        description: A ConfigMap whose key prometheus-config replaces it.
                        properties:
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: By default, that of the object that names it.
                            type: string
                        type: object
                      ruleConfigRef:
                        description: >-
                          A ConfigMap in the monitor's namespace, whose keys *.rules.yml replace the
                          built-in rules.
                        properties:
                          name:
                            description: Its name.
                            type: string
                          namespace:
                            description: By default, that of the object that names it.
                            type: string
                        type: object
                    type: object
                  disableCompaction:
                    description: Keeps blocks at two hours, as Thanos does.
                    type: boolean
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  ingress:
                    description: An Ingress for the first shard.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      hosts:
                        description: The names under which it serves.
                        items:
                          type: string
                        type: array
                      tls:
                        description: Its certificates.
                        items:
                          description: A certificate of an Ingress.
                          properties:
                            hosts:
                              description: The names that it is for.
                              items:
                                type: string
                              type: array
                            secretName:
                              description: Its Secret.
                              type: string
                          type: object
                        type: array
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  logLevel:
                    description: How much it logs.
                    type: string
                  remoteWrite:
                    description: Where samples are sent on to.
                    items:
                      description: One receiver.
                      properties:
                        basicAuth:
                          description: A name and a password.
                          properties:
                            password:
                              description: The password.
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                name:
                                  description: The object.
                                  type: string
                                optional:
                                  description: Whether it may be missing.
                                  type: boolean
                              type: object
                            username:
                              description: The name.
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                name:
                                  description: The object.
                                  type: string
                                optional:
                                  description: Whether it may be missing.
                                  type: boolean
                              type: object
                          type: object
                        bearerToken:
                          description: A token.
                          type: string
                        bearerTokenFile:
                          description: A mounted file with a token.
                          type: string
                        headers:
                          additionalProperties:
                            type: string
                          description: More HTTP headers.
                          type: object
                        metadataConfig:
                          description: Whether types and help texts are sent too.
                          properties:
                            send:
                              description: Whether it is sent.
                              type: boolean
                            sendInterval:
                              description: How often.
                              type: string
                          type: object
                        name:
                          description: Names its queue in metrics and logs.
                          type: string
                        proxyUrl:
                          description: A proxy on the way.
                          type: string
                        queueConfig:
                          description: How samples are batched.
                          properties:
                            batchSendDeadline:
                              description: How long a sample waits for its batch.
                              format: int64
                              type: integer
                            capacity:
                              description: Samples that each shard buffers.
                              format: int64
                              type: integer
                            maxBackoff:
                              description: The longest pause.
                              format: int64
                              type: integer
                            maxRetries:
                              description: "Has no effect: Prometheus has dropped this setting."
                              format: int64
                              type: integer
                            maxSamplesPerSend:
                              description: The size of a batch.
                              format: int64
                              type: integer
                            maxShards:
                              description: The most senders.
                              format: int64
                              type: integer
                            minBackoff:
                              description: The first pause after a failure.
                              format: int64
                              type: integer
                            minShards:
                              description: The fewest senders.
                              format: int64
                              type: integer
                          type: object
                        remoteTimeout:
                          description: The time limit of a request. By default 30s.
                          type: string
                        tlsConfig:
                          description: How the receiver is trusted, and the certificate shown to it.
                          properties:
                            ca:
                              description: The authority.
                              properties:
                                configMap:
                                  description: A ConfigMap.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The object.
                                      type: string
                                    optional:
                                      description: Whether it may be missing.
                                      type: boolean
                                  type: object
                                secret:
                                  description: A Secret.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The object.
                                      type: string
                                    optional:
                                      description: Whether it may be missing.
                                      type: boolean
                                  type: object
                              type: object
                            caFile:
                              description: The authority, from a mounted file.
                              type: string
                            cert:
                              description: The certificate.
                              properties:
                                configMap:
                                  description: A ConfigMap.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The object.
                                      type: string
                                    optional:
                                      description: Whether it may be missing.
                                      type: boolean
                                  type: object
                                secret:
                                  description: A Secret.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The object.
                                      type: string
                                    optional:
                                      description: Whether it may be missing.
                                      type: boolean
                                  type: object
                              type: object
                            certFile:
                              description: The certificate, from a mounted file.
                              type: string
                            insecureSkipVerify:
                              description: Trusts any server.
                              type: boolean
                            keyFile:
                              description: Its key, from a mounted file.
                              type: string
                            keySecret:
                              description: Its key.
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                name:
                                  description: The object.
                                  type: string
                                optional:
                                  description: Whether it may be missing.
                                  type: boolean
                              type: object
                            serverName:
                              description: The name that the server's certificate must have.
                              type: string
                          type: object
                        url:
                          description: Its endpoint.
                          type: string
                        writeRelabelConfigs:
                          description: Drops or changes samples before they are sent.
                          items:
                            description: One of Prometheus's relabelling rules.
                            properties:
                              action:
                                description: Such as replace, keep or drop.
                                type: string
                              modulus:
                                description: The divisor of hashmod.
                                format: int64
                                type: integer
                              regex:
                                description: What the result must match.
                                type: string
                              replacement:
                                description: What is written to it.
                                type: string
                              separator:
                                description: What joins them.
                                type: string
                              sourceLabels:
                                description: The labels whose values are joined.
                                items:
                                  type: string
                                type: array
                              targetLabel:
                                description: The label that is written.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  reserveDays:
                    description: For how many days data is kept.
                    format: int32
                    type: integer
                  retentionTime:
                    description: How long data is kept, such as 30d. It wins over reserveDays.
                    type: string
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: Its Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      clusterIP:
                        description: The address to ask for.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      loadBalancerClass:
                        description: Which load balancer serves it.
                        type: string
                      loadBalancerIP:
                        description: The address to ask the load balancer for.
                        type: string
                      loadBalancerSourceRanges:
                        description: The networks that the load balancer admits.
                        items:
                          type: string
                        type: array
                      port:
                        description: The port that clients connect to.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      portName:
                        description: The name of that port.
                        type: string
                      type:
                        description: ClusterIP, NodePort or LoadBalancer.
                        type: string
                    type: object
                  version:
                    description: The tag.
                    type: string
                type: object
              prometheusReloader:
                description: >-
                  A sidecar that has Prometheus take up a new config. Without it, that waits for
                  a restart.
                properties:
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  version:
                    description: The tag.
                    type: string
                type: object
              pvReclaimPolicy:
                default: Retain
                description: What becomes of a volume when its claim is deleted.
                type: string
              reloader:
                description: The editor of alert rules.
                properties:
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: Its Service.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      clusterIP:
                        description: The address to ask for.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      loadBalancerClass:
                        description: Which load balancer serves it.
                        type: string
                      loadBalancerIP:
                        description: The address to ask the load balancer for.
                        type: string
                      loadBalancerSourceRanges:
                        description: The networks that the load balancer admits.
                        items:
                          type: string
                        type: array
                      port:
                        description: The port that clients connect to.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      portName:
                        description: The name of that port.
                        type: string
                      type:
                        description: ClusterIP, NodePort or LoadBalancer.
                        type: string
                    type: object
                  version:
                    description: The tag.
                    type: string
                type: object
              replicaExternalLabelName:
                description: >-
                  The external label that names the pod. By default prometheus_replica; an empty
                  name gives none.
                type: string
              replicas:
                description: Pods in each shard, which all scrape the same. By default 1.
                format: int32
                type: integer
              shards:
                description: How many StatefulSets share out the targets. By default 1.
                format: int32
                type: integer
              storage:
                description: The size of that volume.
                type: string
              storageClassName:
                description: Its class.
                type: string
              thanos:
                description: A Thanos sidecar.
                properties:
                  additionalVolumeMounts:
                    description: Mounts of additionalVolumes.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  baseImage:
                    description: The image without its tag.
                    type: string
                  claims:
                    description: Has no effect.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  grpcServerTlsConfig:
                    description: TLS for its gRPC port. Only the three files count.
                    properties:
                      ca:
                        description: The authority.
                        properties:
                          configMap:
                            description: A ConfigMap.
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                description: The object.
                                type: string
                              optional:
                                description: Whether it may be missing.
                                type: boolean
                            type: object
                          secret:
                            description: A Secret.
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                description: The object.
                                type: string
                              optional:
                                description: Whether it may be missing.
                                type: boolean
                            type: object
                        type: object
                      caFile:
                        description: The authority, from a mounted file.
                        type: string
                      cert:
                        description: The certificate.
                        properties:
                          configMap:
                            description: A ConfigMap.
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                description: The object.
                                type: string
                              optional:
                                description: Whether it may be missing.
                                type: boolean
                            type: object
                          secret:
                            description: A Secret.
                            properties:
                              key:
                                description: The key.
                                type: string
                              name:
                                description: The object.
                                type: string
                              optional:
                                description: Whether it may be missing.
                                type: boolean
                            type: object
                        type: object
                      certFile:
                        description: The certificate, from a mounted file.
                        type: string
                      insecureSkipVerify:
                        description: Trusts any server.
                        type: boolean
                      keyFile:
                        description: Its key, from a mounted file.
                        type: string
                      keySecret:
                        description: Its key.
                        properties:
                          key:
                            description: The key.
                            type: string
                          name:
                            description: The object.
                            type: string
                          optional:
                            description: Whether it may be missing.
                            type: boolean
                        type: object
                      serverName:
                        description: The name that the server's certificate must have.
                        type: string
                    type: object
                  imagePullPolicy:
                    description: When the image is pulled.
                    type: string
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The most that it may use.
                    type: object
                  listenLocal:
                    description: Listens on loopback only.
                    type: boolean
                  logFormat:
                    description: logfmt or json.
                    type: string
                  logLevel:
                    description: How much it logs.
                    type: string
                  minTime:
                    description: The oldest data that it serves.
                    type: string
                  objectStorageConfig:
                    description: The bucket to which blocks are uploaded, from a Secret.
                    properties:
                      key:
                        description: The key.
                        type: string
                      name:
                        description: The object.
                        type: string
                      optional:
                        description: Whether it may be missing.
                        type: boolean
                    type: object
                  objectStorageConfigFile:
                    description: The same, from a mounted file, which wins.
                    type: string
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: The resources that it is sure of.
                    type: object
                  routePrefix:
                    description: The path under which Prometheus serves.
                    type: string
                  securityContext:
                    description: Its security settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tracingConfig:
                    description: Where traces go, from a Secret.
                    properties:
                      key:
                        description: The key.
                        type: string
                      name:
                        description: The object.
                        type: string
                      optional:
                        description: Whether it may be missing.
                        type: boolean
                    type: object
                  tracingConfigFile:
                    description: The same, from a mounted file, which wins.
                    type: string
                  version:
                    description: The tag.
                    type: string
                type: object
              timezone:
                description: The time zone of the containers. By default UTC.
                type: string
              tolerations:
                description: Taints that the pods put up with.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What is known of a monitor.
            properties:
              deploymentStorageStatus:
                description: Left by a move from a Deployment, which is not carried on.
                properties:
                  pvName:
                    description: Its name.
                    type: string
                type: object
              statefulSet:
                description: A copy of the status of the first shard's StatefulSet.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
