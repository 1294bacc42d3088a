# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbclusters.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbCluster
    plural: tidbclusters
    shortNames:
    - tc
    singular: tidbcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.pd.image
      name: PD
      type: string
    - jsonPath: .spec.pd.requests.storage
      name: Storage
      type: string
    - jsonPath: .status.pd.statefulSet.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.pd.replicas
      name: Desire
      type: integer
    - jsonPath: .status.tikv.image
      name: TiKV
      type: string
    - jsonPath: .spec.tikv.requests.storage
      name: Storage
      type: string
    - jsonPath: .status.tikv.statefulSet.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.tikv.replicas
      name: Desire
      type: integer
    - jsonPath: .status.tidb.image
      name: TiDB
      type: string
    - jsonPath: .status.tidb.statefulSet.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.tidb.replicas
      name: Desire
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A TiDB database: its servers, their volumes and their configuration."
        properties:
          spec:
            description: >-
              The components of a cluster and the settings they share. A component that is
              left out is not looked after.
            properties:
              acrossK8s:
                description: Whether members run in several Kubernetes clusters.
                type: boolean
              affinity:
                description: The pods' affinity.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              annotations:
                additionalProperties:
                  type: string
                description: Added to every pod.
                type: object
              cluster:
                description: Another TidbCluster whose PD these components join.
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
              clusterDomain:
                description: The DNS domain of this Kubernetes cluster, added to the members' addresses.
                type: string
              configUpdateStrategy:
                description: >-
                  InPlace, the default, changes config files and restarts nothing. RollingUpdate
                  restarts the pods for it.
                type: string
              discovery:
                description: The service that tells a new PD member whether to found the cluster or join it.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  claims:
                    description: The pod's resource claims that the main container uses.
                    items:
                      properties:
                        name:
                          description: The claim's name in the pod.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  livenessProbe:
                    description: How the kubelet tells that it must be restarted.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                type: object
              dnsConfig:
                description: The pods' resolver settings.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dnsPolicy:
                description: The pods' DNS policy.
                type: string
              enableDynamicConfiguration:
                description: Makes TiKV advertise its status address, so that SQL can change its config.
                type: boolean
              enablePVCReplace:
                description: Replaces members one by one when their volumes cannot be changed in place.
                type: boolean
              enablePVReclaim:
                description: Deletes the volumes that a scale-in leaves behind.
                type: boolean
              helper:
                description: The image of the containers that follow logs and prepare pods.
                properties:
                  image:
                    description: An image with a shell and the usual tools.
                    type: string
                  imagePullPolicy:
                    description: When it is pulled, in place of the cluster's policy.
                    type: string
                type: object
              hostNetwork:
                description: Runs the pods in the node's network.
                type: boolean
              imagePullPolicy:
                default: IfNotPresent
                description: "When images are pulled: Always, IfNotPresent or Never."
                type: string
              imagePullSecrets:
                description: Credentials for the image registry.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              labels:
                additionalProperties:
                  type: string
                description: Added to every pod.
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have.
                type: object
              paused:
                description: Leaves the components as they are. Status is still reported.
                type: boolean
              pd:
                description: The placement driver, which holds the cluster's metadata.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/pd
                    description: The image, without its tag.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dataSubDir:
                    description: >-
                      Keeps the data in this folder of the volume. Changing it on a running cluster
                      hides the data.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  enableDashboardInternalProxy:
                    description: Lets every member forward requests to the one that serves the dashboard.
                    type: boolean
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  initWaitTime:
                    default: 0
                    description: How many seconds a member waits before it starts.
                    format: int32
                    type: integer
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  maxFailoverCount:
                    description: >-
                      How many members may be added to stand in for failed ones. 3 by default; 0
                      turns failover off.
                    format: int32
                    minimum: 0.0
                    type: integer
                  mode:
                    description: "`ms` hands timestamps and scheduling to the microservices in `pdms`."
                    enum:
                    - ""
                    - ms
                    type: string
                  mountClusterClientSecret:
                    description: Mounts the cluster's client certificate, for command line tools.
                    type: boolean
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: The Service that clients use.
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
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  spareVolReplaceReplicas:
                    description: How many members are added while volumes are replaced. 1 by default.
                    format: int32
                    minimum: 0.0
                    type: integer
                  startTimeout:
                    default: 30
                    description: How many seconds a starting member waits for its own DNS name.
                    format: int32
                    type: integer
                  startUpScriptVersion:
                    description: "`v1` looks up the member's own name with dig."
                    enum:
                    - ""
                    - v1
                    type: string
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  storageVolumes:
                    description: Further persistent volumes for each pod.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tlsClientSecretName:
                    description: The Secret with which the dashboard connects to TiDB.
                    type: string
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                required:
                - replicas
                type: object
              pdAddresses:
                description: The URLs of a PD outside Kubernetes that this cluster's PD joins.
                items:
                  type: string
                type: array
              pdms:
                description: PD's microservices. They need pd.mode to be `ms`.
                items:
                  description: One of PD's microservices.
                  properties:
                    additionalContainers:
                      description: More containers. One with the name of a built-in container is merged into it.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    additionalVolumeMounts:
                      description: More mounts for the main container.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    additionalVolumes:
                      description: More volumes for the pods.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    affinity:
                      description: The pods' affinity.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    annotations:
                      additionalProperties:
                        type: string
                      description: Added to the pods, over the cluster's.
                      type: object
                    automountServiceAccountToken:
                      description: Whether the pods get an API token.
                      type: boolean
                    baseImage:
                      default: pingcap/pd
                      description: The image, without its tag.
                      type: string
                    claims:
                      description: The pod's resource claims that the main container uses.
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
                      description: The server's config, as TOML text or a map.
                      x-kubernetes-preserve-unknown-fields: true
                    configUpdateStrategy:
                      description: >-
                        InPlace changes the config file and restarts nothing. RollingUpdate restarts
                        the pods for it.
                      type: string
                    dnsConfig:
                      description: The pods' resolver settings.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    dnsPolicy:
                      description: The pods' DNS policy.
                      type: string
                    env:
                      description: >-
                        More environment variables for the main container. The built-in ones cannot be
                        replaced.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    envFrom:
                      description: ConfigMaps and Secrets to take environment variables from.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    hostNetwork:
                      description: Runs the pods in the node's network.
                      type: boolean
                    image:
                      description: The whole image name. Counts only if baseImage is empty.
                      type: string
                    imagePullPolicy:
                      description: "When the image is pulled: Always, IfNotPresent or Never."
                      type: string
                    imagePullSecrets:
                      description: Credentials for the image registry.
                      items:
                        properties:
                          name:
                            description: The name of an object in the same namespace.
                            type: string
                        type: object
                      type: array
                    initContainers:
                      description: More init containers.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      description: Added to the pods, over the cluster's.
                      type: object
                    limits:
                      additionalProperties:
                        pattern: >-
                          ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                        x-kubernetes-int-or-string: true
                      description: >-
                        What the main container may use at most. `storage` is the capacity that a store
                        reports.
                      type: object
                    maxFailoverCount:
                      description: "Has no effect: microservices do not fail over."
                      format: int32
                      minimum: 0.0
                      type: integer
                    mountClusterClientSecret:
                      description: Mounts the cluster's client certificate, for command line tools.
                      type: boolean
                    name:
                      description: Which service this is.
                      enum:
                      - tso
                      - scheduling
                      type: string
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: Labels that a node must have, merged over the cluster's.
                      type: object
                    podManagementPolicy:
                      description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                      type: string
                    podSecurityContext:
                      description: The pods' security context.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    priorityClassName:
                      description: The pods' PriorityClass.
                      type: string
                    readinessProbe:
                      description: How the kubelet tells that a server is ready.
                      properties:
                        initialDelaySeconds:
                          description: The wait before the first check.
                          format: int32
                          minimum: 0.0
                          type: integer
                        periodSeconds:
                          description: The time between checks.
                          format: int32
                          minimum: 1.0
                          type: integer
                        type:
                          description: "`tcp` connects to the server's port. `command` asks its status page."
                          enum:
                          - tcp
                          - command
                          type: string
                      type: object
                    replicas:
                      description: How many members to run.
                      format: int32
                      minimum: 0.0
                      type: integer
                    requests:
                      additionalProperties:
                        pattern: >-
                          ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                        x-kubernetes-int-or-string: true
                      description: What the main container is guaranteed. `storage` sizes the data volume.
                      type: object
                    schedulerName:
                      description: The scheduler that places the pods.
                      type: string
                    securityContext:
                      description: The main container's security context.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    service:
                      description: The Service that clients use.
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
                    serviceAccount:
                      description: The ServiceAccount of the pods, in place of the cluster's.
                      type: string
                    startTimeout:
                      default: 30
                      description: How many seconds a starting member waits for its own DNS name.
                      format: int32
                      type: integer
                    startUpScriptVersion:
                      description: "`v1` looks up the member's own name with dig."
                      enum:
                      - ""
                      - v1
                      type: string
                    statefulSetUpdateStrategy:
                      description: RollingUpdate, or OnDelete to leave every restart to you.
                      type: string
                    storageClassName:
                      description: The StorageClass of the volumes.
                      type: string
                    storageVolumes:
                      description: Further persistent volumes for each pod.
                      items:
                        description: A further persistent volume for each pod.
                        properties:
                          mountPath:
                            description: Where the main container sees it. Not mounted if empty.
                            type: string
                          name:
                            description: Names the volume and its claims.
                            type: string
                          storageClassName:
                            description: The StorageClass, in place of the component's.
                            type: string
                          storageSize:
                            description: The size, as a quantity.
                            type: string
                          volumeAttributesClassName:
                            description: The VolumeAttributesClass of the claims.
                            type: string
                        required:
                        - name
                        - storageSize
                        type: object
                      type: array
                    suspendAction:
                      description: Stops the component and keeps its data.
                      properties:
                        suspendStatefulSet:
                          description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                          type: boolean
                      type: object
                    terminationGracePeriodSeconds:
                      description: How long a server has to stop before it is killed.
                      format: int64
                      type: integer
                    tlsClientSecretName:
                      description: The Secret with a client certificate for TiDB.
                      type: string
                    tolerations:
                      description: The pods' tolerations.
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    topologySpreadConstraints:
                      description: How the pods spread over failure domains.
                      items:
                        description: An even spread of a component's pods, which the scheduler must keep.
                        properties:
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Which pods are counted, over the component's own labels.
                            type: object
                          maxSkew:
                            default: 1
                            description: By how many pods two domains may differ.
                            format: int32
                            type: integer
                          minDomains:
                            description: How many domains there must be.
                            format: int32
                            type: integer
                          nodeAffinityPolicy:
                            description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                            type: string
                          topologyKey:
                            description: The node label whose values are the domains.
                            type: string
                        required:
                        - topologyKey
                        type: object
                      type: array
                      x-kubernetes-list-map-keys:
                      - topologyKey
                      x-kubernetes-list-type: map
                    version:
                      description: The image tag, in place of the cluster's version.
                      type: string
                    volumeAttributesClassName:
                      description: The VolumeAttributesClass of the volumes.
                      type: string
                  required:
                  - name
                  - replicas
                  type: object
                type: array
              podManagementPolicy:
                description: Parallel or OrderedReady. Fixed once a StatefulSet exists.
                type: string
              podSecurityContext:
                description: The pods' security context.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preferIPv6:
                description: Makes Services dual-stack and the stores listen on IPv6.
                type: boolean
              priorityClassName:
                description: The pods' PriorityClass.
                type: string
              pump:
                description: The binlog collectors.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/tidb-binlog
                    description: The image, without its tag.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  setTimeZone:
                    description: Gives the servers the cluster's time zone.
                    type: boolean
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                required:
                - replicas
                type: object
              pvReclaimPolicy:
                default: Retain
                description: The reclaim policy that the members' PersistentVolumes are given.
                type: string
              recoveryMode:
                description: Holds back the stores and SQL servers while volumes are restored from snapshots.
                type: boolean
              schedulerName:
                description: The scheduler that places the pods.
                type: string
              serviceAccount:
                description: The ServiceAccount of the pods.
                type: string
              services:
                description: An older way to choose a Service's type. Use the component's `service`.
                items:
                  description: The type of one component's Service.
                  properties:
                    name:
                      description: The component.
                      type: string
                    type:
                      description: ClusterIP, NodePort or LoadBalancer.
                      type: string
                  type: object
                type: array
              startScriptV2FeatureFlags:
                description: >-
                  Any of WaitForDnsNameIpMatch, PreferPDAddressesOverDiscovery, BashShebang and
                  NoWaitDNS.
                items:
                  type: string
                type: array
              startScriptVersion:
                description: Which conventions the start scripts follow.
                enum:
                - ""
                - v1
                - v2
                type: string
              statefulSetUpdateStrategy:
                description: RollingUpdate, or OnDelete to leave every restart to you.
                type: string
              suspendAction:
                description: Stops every component and keeps the data.
                properties:
                  suspendStatefulSet:
                    description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                    type: boolean
                type: object
              ticdc:
                description: The change feed servers.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/ticdc
                    description: The image, without its tag.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  gracefulShutdownTimeout:
                    description: >-
                      How long a server may take to hand over its tables before it is stopped. 10m by
                      default.
                    type: string
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  storageVolumes:
                    description: Further persistent volumes for each pod.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tlsClientSecretNames:
                    description: >-
                      Secrets with client certificates for sinks, each mounted under
                      /var/lib/sink-tls.
                    items:
                      type: string
                    type: array
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                required:
                - replicas
                type: object
              tidb:
                description: The SQL servers.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  arguments:
                    description: More command line arguments for the server.
                    items:
                      type: string
                    type: array
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/tidb
                    description: The image, without its tag.
                    type: string
                  binlogEnabled:
                    description: Whether changes are sent to Pump. On by default if the cluster has Pump.
                    type: boolean
                  bootstrapSQLConfigMapName:
                    description: A ConfigMap whose key `bootstrap-sql` is run when the cluster first starts.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  customizedStartupProbe:
                    description: A startup probe that runs a program of your own.
                    properties:
                      args:
                        description: Its arguments.
                        items:
                          type: string
                        type: array
                      binaryName:
                        description: The program's file name.
                        type: string
                      failureThreshold:
                        description: How many checks in a row may fail.
                        format: int32
                        type: integer
                      image:
                        description: The image that holds the program.
                        type: string
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        type: integer
                      successThreshold:
                        description: How many checks in a row must pass.
                        format: int32
                        type: integer
                      timeoutSeconds:
                        description: How long a check may take.
                        format: int32
                        type: integer
                    required:
                    - binaryName
                    - image
                    type: object
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  initializer:
                    description: What is done once, when the cluster is new.
                    properties:
                      createPassword:
                        description: Gives root a random password, kept in the Secret `<cluster>-init`.
                        type: boolean
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  lifecycle:
                    description: The main container's lifecycle hooks.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  maxFailoverCount:
                    description: >-
                      How many members may be added to stand in for failed ones. 3 by default; 0
                      turns failover off.
                    format: int32
                    minimum: 0.0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  plugins:
                    description: The plugins to load from /plugins.
                    items:
                      type: string
                    type: array
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  scalePolicy:
                    description: How many members are added or removed at once.
                    properties:
                      scaleInParallelism:
                        default: 1
                        description: How many are removed at once.
                        format: int32
                        type: integer
                      scaleOutParallelism:
                        default: 1
                        description: How many are added at once.
                        format: int32
                        type: integer
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  separateSlowLog:
                    description: Follows the slow query log in a container of its own. On by default.
                    type: boolean
                  service:
                    description: The Service that clients use. There is none unless this is set.
                    properties:
                      additionalPorts:
                        description: More ports.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      clusterIP:
                        description: The address to ask for.
                        type: string
                      exposeStatus:
                        description: Whether the status port is served too. On by default.
                        type: boolean
                      externalTrafficPolicy:
                        description: Cluster or Local.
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
                      mysqlNodePort:
                        description: The node port for SQL.
                        format: int32
                        type: integer
                      port:
                        description: The port that clients connect to.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      portName:
                        description: The name of that port.
                        type: string
                      statusNodePort:
                        description: The node port for status.
                        format: int32
                        type: integer
                      type:
                        description: ClusterIP, NodePort or LoadBalancer.
                        type: string
                    type: object
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  slowLogTailer:
                    description: The container that follows the slow query log.
                    properties:
                      claims:
                        description: The pod's resource claims that it uses.
                        items:
                          properties:
                            name:
                              description: The claim's name in the pod.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      image:
                        description: Its image. Prefer the cluster's helper.image.
                        type: string
                      imagePullPolicy:
                        description: When that is pulled. Prefer the cluster's helper.imagePullPolicy.
                        type: string
                      limits:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it may use at most.
                        type: object
                      requests:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it is guaranteed.
                        type: object
                      securityContext:
                        description: Its security context.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  slowLogVolumeName:
                    description: The volume that holds the slow query log.
                    type: string
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  storageVolumes:
                    description: Further persistent volumes for each pod.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tlsClient:
                    description: TLS for SQL clients.
                    properties:
                      disableClientAuthn:
                        description: Does not check clients' certificates.
                        type: boolean
                      enabled:
                        description: Turns it on, with the Secret `<cluster>-tidb-server-secret`.
                        type: boolean
                      skipInternalClientCA:
                        description: Makes the cluster's own SQL clients do without the CA in their Secret.
                        type: boolean
                    type: object
                  tokenBasedAuthEnabled:
                    description: Lets users log in with tokens, checked against the keys in a Secret.
                    type: boolean
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                required:
                - replicas
                type: object
              tiflash:
                description: The column stores.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/tiflash
                    description: The image, without its tag.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The two config files.
                    properties:
                      config:
                        description: The server's config, as TOML text or a map.
                        x-kubernetes-preserve-unknown-fields: true
                      proxy:
                        description: The config of its Raft proxy, as TOML text or a map.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  failover:
                    description: Does the same for one particular failover.
                    properties:
                      recoverByUID:
                        description: >-
                          Set to the status's failoverUID to remove the extra stores once the regular
                          ones are up.
                        type: string
                    type: object
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  initializer:
                    description: The init container that writes the config files.
                    properties:
                      claims:
                        description: The pod's resource claims that it uses.
                        items:
                          properties:
                            name:
                              description: The claim's name in the pod.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it may use at most.
                        type: object
                      requests:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it is guaranteed.
                        type: object
                      securityContext:
                        description: Its security context.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  logTailer:
                    description: The containers that follow logs.
                    properties:
                      claims:
                        description: The pod's resource claims that it uses.
                        items:
                          properties:
                            name:
                              description: The claim's name in the pod.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it may use at most.
                        type: object
                      requests:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it is guaranteed.
                        type: object
                      securityContext:
                        description: Its security context.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  maxFailoverCount:
                    description: >-
                      How many members may be added to stand in for failed ones. 3 by default; 0
                      turns failover off.
                    format: int32
                    minimum: 0.0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  privileged:
                    description: Runs the server in a privileged container.
                    type: boolean
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  recoverFailover:
                    description: Removes the stores that a failover added as soon as the regular ones are up.
                    type: boolean
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  scalePolicy:
                    description: How many members are added or removed at once.
                    properties:
                      scaleInParallelism:
                        default: 1
                        description: How many are removed at once.
                        format: int32
                        type: integer
                      scaleOutParallelism:
                        default: 1
                        description: How many are added at once.
                        format: int32
                        type: integer
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClaims:
                    description: The data volumes of each pod, mounted at /data0, /data1 and so on.
                    items:
                      description: One data volume of a TiFlash pod.
                      properties:
                        resources:
                          description: Its size.
                          properties:
                            claims:
                              description: Has no effect on a volume.
                              items:
                                properties:
                                  name:
                                    description: The claim's name in the pod.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            limits:
                              additionalProperties:
                                pattern: >-
                                  ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                                x-kubernetes-int-or-string: true
                              description: "`storage` is the most that it may have."
                              type: object
                            requests:
                              additionalProperties:
                                pattern: >-
                                  ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                                x-kubernetes-int-or-string: true
                              description: "`storage` is the size to ask for."
                              type: object
                          type: object
                        storageClassName:
                          description: Its StorageClass.
                          type: string
                        volumeAttributesClassName:
                          description: Its VolumeAttributesClass.
                          type: string
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                required:
                - replicas
                - storageClaims
                type: object
              tikv:
                description: The row stores.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/tikv
                    description: The image, without its tag.
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dataSubDir:
                    description: >-
                      Keeps the data in this folder of the volume. Changing it on a running cluster
                      hides the data.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  enableNamedStatusPort:
                    description: Declares the status port on the container.
                    type: boolean
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  evictLeaderTimeout:
                    description: >-
                      How long a restart waits for a store's leaders to leave, such as `30m`. 1500m
                      by default.
                    type: string
                  failover:
                    description: Does the same for one particular failover.
                    properties:
                      recoverByUID:
                        description: >-
                          Set to the status's failoverUID to remove the extra stores once the regular
                          ones are up.
                        type: string
                    type: object
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  logTailer:
                    description: The containers that follow logs.
                    properties:
                      claims:
                        description: The pod's resource claims that it uses.
                        items:
                          properties:
                            name:
                              description: The claim's name in the pod.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it may use at most.
                        type: object
                      requests:
                        additionalProperties:
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        description: What it is guaranteed.
                        type: object
                      securityContext:
                        description: Its security context.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  maxFailoverCount:
                    description: >-
                      How many members may be added to stand in for failed ones. 3 by default; 0
                      turns failover off.
                    format: int32
                    minimum: 0.0
                    type: integer
                  mountClusterClientSecret:
                    description: Mounts the cluster's client certificate, for command line tools.
                    type: boolean
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  privileged:
                    description: Runs the server in a privileged container.
                    type: boolean
                  raftLogVolumeName:
                    description: The volume that holds the Raft log, if not the data volume.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  recoverFailover:
                    description: Removes the stores that a failover added as soon as the regular ones are up.
                    type: boolean
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  rocksDBLogVolumeName:
                    description: The volume that holds RocksDB's log, if not the data volume.
                    type: string
                  scalePolicy:
                    description: How many members are added or removed at once.
                    properties:
                      scaleInParallelism:
                        default: 1
                        description: How many are removed at once.
                        format: int32
                        type: integer
                      scaleOutParallelism:
                        default: 1
                        description: How many are added at once.
                        format: int32
                        type: integer
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  separateRaftLog:
                    description: Follows the Raft log in a container of its own.
                    type: boolean
                  separateRocksDBLog:
                    description: Follows RocksDB's log in a container of its own.
                    type: boolean
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  spareVolReplaceReplicas:
                    description: How many members are added while volumes are replaced. 1 by default.
                    format: int32
                    minimum: 0.0
                    type: integer
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  storageVolumes:
                    description: Further persistent volumes for each pod.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  storeLabels:
                    description: Node labels to copy to the stores, beside PD's location labels.
                    items:
                      type: string
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                  waitLeaderTransferBackTimeout:
                    description: >-
                      How long an upgrade waits for leaders to return to a restarted store. 400s by
                      default.
                    type: string
                required:
                - replicas
                type: object
              timezone:
                description: The servers' time zone. UTC by default.
                type: string
              tiproxy:
                description: The proxies in front of the SQL servers.
                properties:
                  additionalContainers:
                    description: More containers. One with the name of a built-in container is merged into it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumeMounts:
                    description: More mounts for the main container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  additionalVolumes:
                    description: More volumes for the pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  affinity:
                    description: The pods' affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    type: boolean
                  baseImage:
                    default: pingcap/tiproxy
                    description: The image, without its tag.
                    type: string
                  certLayout:
                    description: "`v1` gives the proxies certificates of their own. Empty shares the cluster's client certificate."
                    type: string
                  claims:
                    description: The pod's resource claims that the main container uses.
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
                    description: The server's config, as TOML text or a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    type: string
                  env:
                    description: >-
                      More environment variables for the main container. The built-in ones cannot be
                      replaced.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: ConfigMaps and Secrets to take environment variables from.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Runs the pods in the node's network.
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    type: string
                  imagePullSecrets:
                    description: Credentials for the image registry.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          type: string
                      type: object
                    type: array
                  initContainers:
                    description: More init containers.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  limits:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: >-
                      What the main container may use at most. `storage` is the capacity that a store
                      reports.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have, merged over the cluster's.
                    type: object
                  podManagementPolicy:
                    description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        type: string
                    type: object
                  replicas:
                    description: How many members to run.
                    format: int32
                    minimum: 0.0
                    type: integer
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  schedulerName:
                    description: The scheduler that places the pods.
                    type: string
                  securityContext:
                    description: The main container's security context.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The ServiceAccount of the pods, in place of the cluster's.
                    type: string
                  sslEnableTiDB:
                    description: Whether the proxies use TLS towards the SQL servers.
                    type: boolean
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The StorageClass of the volumes.
                    type: string
                  storageVolumes:
                    description: Further persistent volumes for each pod.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    type: integer
                  tlsClientSecretName:
                    description: The Secret with which the proxies connect to the SQL servers.
                    type: string
                  tolerations:
                    description: The pods' tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread over failure domains.
                    items:
                      description: An even spread of a component's pods, which the scheduler must keep.
                      properties:
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Which pods are counted, over the component's own labels.
                          type: object
                        maxSkew:
                          default: 1
                          description: By how many pods two domains may differ.
                          format: int32
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          type: string
                        topologyKey:
                          description: The node label whose values are the domains.
                          type: string
                      required:
                      - topologyKey
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - topologyKey
                    x-kubernetes-list-type: map
                  version:
                    description: The image tag, in place of the cluster's version.
                    type: string
                  volumeAttributesClassName:
                    description: The VolumeAttributesClass of the volumes.
                    type: string
                required:
                - replicas
                type: object
              tlsCluster:
                description: Mutual TLS between the components.
                properties:
                  enableDiscoveryMTLS:
                    description: Makes the discovery service demand client certificates too.
                    type: boolean
                  enabled:
                    description: Turns it on. It cannot be changed on a running cluster.
                    type: boolean
                type: object
              tolerations:
                description: The pods' tolerations.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              topologySpreadConstraints:
                description: How each component's pods spread over failure domains.
                items:
                  description: An even spread of a component's pods, which the scheduler must keep.
                  properties:
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: Which pods are counted, over the component's own labels.
                      type: object
                    maxSkew:
                      default: 1
                      description: By how many pods two domains may differ.
                      format: int32
                      type: integer
                    minDomains:
                      description: How many domains there must be.
                      format: int32
                      type: integer
                    nodeAffinityPolicy:
                      description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                      type: string
                    topologyKey:
                      description: The node label whose values are the domains.
                      type: string
                  required:
                  - topologyKey
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - topologyKey
                x-kubernetes-list-type: map
              version:
                description: The image tag of every component that sets none.
                type: string
            type: object
          status:
            description: >-
              What is known of a cluster. It also records failovers and evictions under way,
              so it must not be cleared.
            properties:
              clusterID:
                description: The ID that PD gave the cluster when it was founded.
                type: string
              conditions:
                description: Whether the cluster is Ready, and if not, why.
                items:
                  description: One aspect of a cluster's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: When the condition last changed in any way.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              pd:
                description: PD.
                properties:
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  failureMembers:
                    additionalProperties:
                      description: A PD member that stayed unhealthy for too long.
                      properties:
                        createdAt:
                          description: When the failure was recorded.
                          format: date-time
                          type: string
                        hostDown:
                          description: Whether its node is taken to be lost.
                          type: boolean
                        memberDeleted:
                          description: Whether it has been removed from PD. Each such record adds a replica.
                          type: boolean
                        memberID:
                          description: Its ID, in decimal.
                          type: string
                        podName:
                          description: Its pod.
                          type: string
                        pvcUID:
                          description: The UID of its data claim, in records from before pvcUIDSet.
                          type: string
                        pvcUIDSet:
                          additionalProperties:
                            type: object
                          description: The UIDs of its claims. No other claim is deleted for it.
                          type: object
                      type: object
                    description: The members that are being replaced, by name.
                    type: object
                  image:
                    description: The image in the StatefulSet.
                    type: string
                  leader:
                    description: The member that leads.
                    properties:
                      clientURL:
                        default: ""
                        description: Where it serves clients.
                        type: string
                      health:
                        default: false
                        description: Whether PD counts it as healthy.
                        type: boolean
                      id:
                        default: ""
                        description: Its ID, in decimal.
                        type: string
                      lastTransitionTime:
                        description: When its health last changed.
                        format: date-time
                        type: string
                      name:
                        default: ""
                        description: Its name.
                        type: string
                    type: object
                  members:
                    additionalProperties:
                      description: A member of PD.
                      properties:
                        clientURL:
                          default: ""
                          description: Where it serves clients.
                          type: string
                        health:
                          default: false
                          description: Whether PD counts it as healthy.
                          type: boolean
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        lastTransitionTime:
                          description: When its health last changed.
                          format: date-time
                          type: string
                        name:
                          default: ""
                          description: Its name.
                          type: string
                      type: object
                    description: This cluster's members, by name.
                    type: object
                  peerMembers:
                    additionalProperties:
                      description: A member of PD.
                      properties:
                        clientURL:
                          default: ""
                          description: Where it serves clients.
                          type: string
                        health:
                          default: false
                          description: Whether PD counts it as healthy.
                          type: boolean
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        lastTransitionTime:
                          description: When its health last changed.
                          format: date-time
                          type: string
                        name:
                          default: ""
                          description: Its name.
                          type: string
                      type: object
                    description: The members that run elsewhere, by name.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: Whether the last attempt to read this from the servers worked.
                    type: boolean
                  unjoinedMembers:
                    additionalProperties:
                      description: A PD pod that PD does not list.
                      properties:
                        createdAt:
                          description: When this was noticed.
                          format: date-time
                          type: string
                        podName:
                          description: The pod.
                          type: string
                        pvcUID:
                          description: The UID of its data claim, in records from before pvcUIDSet.
                          type: string
                        pvcUIDSet:
                          additionalProperties:
                            type: object
                          description: The UIDs of its claims.
                          type: object
                      type: object
                    description: The pods that are not members yet, by name.
                    type: object
                  volReplaceInProgress:
                    description: Whether members are being replaced for the sake of their volumes.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              pdms:
                additionalProperties:
                  description: What is known of one of PD's microservices.
                  properties:
                    conditions:
                      description: Work under way, such as a resize.
                      items:
                        properties:
                          lastTransitionTime:
                            description: When the status last flipped.
                            format: date-time
                            type: string
                          message:
                            description: The cause, for people.
                            maxLength: 32768
                            type: string
                          observedGeneration:
                            description: The generation that was judged.
                            format: int64
                            minimum: 0.0
                            type: integer
                          reason:
                            description: The cause, as one word.
                            maxLength: 1024
                            minLength: 1
                            type: string
                          status:
                            description: Whether it holds.
                            enum:
                            - "True"
                            - "False"
                            - Unknown
                            type: string
                          type:
                            description: What the condition is about.
                            maxLength: 316
                            type: string
                        required:
                        - lastTransitionTime
                        - message
                        - reason
                        - status
                        - type
                        type: object
                      type: array
                    image:
                      description: The image in the StatefulSet.
                      type: string
                    members:
                      description: The addresses of its members.
                      items:
                        type: string
                      type: array
                    name:
                      description: Which service this is.
                      type: string
                    phase:
                      description: Normal, Scale, Upgrade or Suspend.
                      type: string
                    statefulSet:
                      description: A copy of the StatefulSet's status.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    synced:
                      description: Whether the last attempt to read this from the servers worked.
                      type: boolean
                    volumes:
                      additionalProperties:
                        description: How far the claims of one volume are from what the spec asks for.
                        properties:
                          boundCount:
                            description: How many claims are bound.
                            format: int32
                            type: integer
                          currentCapacity:
                            description: The size of those.
                            pattern: >-
                              ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                            x-kubernetes-int-or-string: true
                          currentCount:
                            description: How many are still as they were.
                            format: int32
                            type: integer
                          currentStorageClass:
                            description: The StorageClass of those.
                            type: string
                          modifiedCapacity:
                            description: The size of those.
                            pattern: >-
                              ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                            x-kubernetes-int-or-string: true
                          modifiedCount:
                            description: How many are as the spec asks.
                            format: int32
                            type: integer
                          modifiedStorageClass:
                            description: The StorageClass of those.
                            type: string
                          name:
                            default: ""
                            description: The volume.
                            type: string
                          resizedCapacity:
                            description: An older name for modifiedCapacity.
                            pattern: >-
                              ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                            x-kubernetes-int-or-string: true
                          resizedCount:
                            description: An older name for modifiedCount.
                            format: int32
                            type: integer
                        type: object
                      description: The pods' volumes, by name.
                      type: object
                  type: object
                description: PD's microservices, by name.
                type: object
              pump:
                description: Pump.
                properties:
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  members:
                    description: The collectors that have registered with PD.
                    items:
                      description: A binlog collector.
                      properties:
                        host:
                          default: ""
                          description: Its address.
                          type: string
                        nodeId:
                          default: ""
                          description: The name it registered under.
                          type: string
                        state:
                          default: ""
                          description: online, pausing, paused, closing or offline.
                          type: string
                      type: object
                    type: array
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              ticdc:
                description: TiCDC.
                properties:
                  captures:
                    additionalProperties:
                      description: A TiCDC server.
                      properties:
                        id:
                          description: Its capture ID, which is new after each start.
                          type: string
                        isOwner:
                          description: Whether it coordinates the others.
                          type: boolean
                        podName:
                          description: Its pod.
                          type: string
                        ready:
                          description: Whether it answers.
                          type: boolean
                        version:
                          description: The version it runs.
                          type: string
                      type: object
                    description: The servers, by pod.
                    type: object
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: Whether the last attempt to read this from the servers worked.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              tidb:
                description: The SQL servers.
                properties:
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  failureMembers:
                    additionalProperties:
                      description: A SQL server that stayed unhealthy for too long.
                      properties:
                        createdAt:
                          description: When the failure was recorded.
                          format: date-time
                          type: string
                        podName:
                          description: Its pod.
                          type: string
                      type: object
                    description: The servers that stayed unhealthy for too long, by pod. Each adds a replica.
                    type: object
                  image:
                    description: The image in the StatefulSet.
                    type: string
                  members:
                    additionalProperties:
                      description: A SQL server.
                      properties:
                        health:
                          default: false
                          description: Whether it answers on its status port.
                          type: boolean
                        lastTransitionTime:
                          description: When its health last changed.
                          format: date-time
                          type: string
                        name:
                          default: ""
                          description: Its pod.
                          type: string
                        node:
                          description: The node it last ran on.
                          type: string
                      type: object
                    description: The servers, by pod.
                    type: object
                  passwordInitialized:
                    description: Whether root has been given its password.
                    type: boolean
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  resignDDLOwnerRetryCount:
                    description: Not used.
                    format: int32
                    type: integer
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  volReplaceInProgress:
                    description: Whether members are being replaced for the sake of their volumes.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              tiflash:
                description: TiFlash.
                properties:
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  failoverUID:
                    description: Identifies the present failover, for failover.recoverByUID.
                    type: string
                  failureStores:
                    additionalProperties:
                      description: A store that stayed down for too long.
                      properties:
                        createdAt:
                          description: When the failure was recorded.
                          format: date-time
                          type: string
                        hostDown:
                          description: Whether its node is taken to be lost.
                          type: boolean
                        podName:
                          description: Its pod.
                          type: string
                        pvcUIDSet:
                          additionalProperties:
                            type: object
                          description: The UIDs of its claims. No other claim is deleted for it.
                          type: object
                        storeDeleted:
                          description: Whether it has been removed from PD.
                          type: boolean
                        storeID:
                          description: Its ID, in decimal.
                          type: string
                      type: object
                    description: The stores that stayed down for too long. Each adds a replica.
                    type: object
                  image:
                    description: The image in the StatefulSet.
                    type: string
                  peerStores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: The stores that run elsewhere, by ID.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  stores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: This cluster's stores, by ID.
                    type: object
                  synced:
                    description: Whether the last attempt to read this from the servers worked.
                    type: boolean
                  tombstoneStores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: This cluster's removed stores, by ID.
                    type: object
                  volReplaceInProgress:
                    description: Whether members are being replaced for the sake of their volumes.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              tikv:
                description: TiKV.
                properties:
                  bootStrapped:
                    description: Whether a first store has registered with PD.
                    type: boolean
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  evictLeader:
                    additionalProperties:
                      description: An eviction of leaders that a pod's annotation asked for.
                      properties:
                        beginTime:
                          description: When the eviction began.
                          format: date-time
                          type: string
                        podCreateTime:
                          description: When the annotated pod was created, which tells it from its successor.
                          format: date-time
                          type: string
                        value:
                          description: The annotation's value.
                          type: string
                      type: object
                    description: The evictions that pod annotations asked for, by pod.
                    type: object
                  failoverUID:
                    description: Identifies the present failover, for failover.recoverByUID.
                    type: string
                  failureStores:
                    additionalProperties:
                      description: A store that stayed down for too long.
                      properties:
                        createdAt:
                          description: When the failure was recorded.
                          format: date-time
                          type: string
                        hostDown:
                          description: Whether its node is taken to be lost.
                          type: boolean
                        podName:
                          description: Its pod.
                          type: string
                        pvcUIDSet:
                          additionalProperties:
                            type: object
                          description: The UIDs of its claims. No other claim is deleted for it.
                          type: object
                        storeDeleted:
                          description: Whether it has been removed from PD.
                          type: boolean
                        storeID:
                          description: Its ID, in decimal.
                          type: string
                      type: object
                    description: The stores that stayed down for too long. Each adds a replica.
                    type: object
                  image:
                    description: The image in the StatefulSet.
                    type: string
                  peerStores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: The stores that run elsewhere, by ID.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  stores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: This cluster's stores, by ID.
                    type: object
                  synced:
                    description: Whether the last attempt to read this from the servers worked.
                    type: boolean
                  tombstoneStores:
                    additionalProperties:
                      description: A store.
                      properties:
                        id:
                          default: ""
                          description: Its ID, in decimal.
                          type: string
                        ip:
                          default: ""
                          description: Its host name.
                          type: string
                        lastTransitionTime:
                          description: When its state last changed.
                          format: date-time
                          type: string
                        leaderCount:
                          default: 0
                          description: How many regions it leads.
                          format: int32
                          type: integer
                        leaderCountBeforeUpgrade:
                          description: How many it led when its leaders were moved away for a restart.
                          format: int32
                          type: integer
                        podName:
                          default: ""
                          description: Its pod.
                          type: string
                        state:
                          default: ""
                          description: Up, Disconnected, Down, Offline or Tombstone.
                          type: string
                      type: object
                    description: This cluster's removed stores, by ID.
                    type: object
                  volReplaceInProgress:
                    description: Whether members are being replaced for the sake of their volumes.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
              tiproxy:
                description: TiProxy.
                properties:
                  conditions:
                    description: Work under way, such as a resize.
                    items:
                      properties:
                        lastTransitionTime:
                          description: When the status last flipped.
                          format: date-time
                          type: string
                        message:
                          description: The cause, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation that was judged.
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          description: The cause, as one word.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: What the condition is about.
                          maxLength: 316
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                  members:
                    additionalProperties:
                      description: A proxy.
                      properties:
                        health:
                          default: false
                          description: Whether it reports itself healthy.
                          type: boolean
                        info:
                          description: What it answered.
                          type: string
                        lastTransitionTime:
                          description: When its health last changed.
                          format: date-time
                          type: string
                        name:
                          default: ""
                          description: Its pod.
                          type: string
                      type: object
                    description: The proxies, by pod.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: Whether the last attempt to read this from the servers worked.
                    type: boolean
                  volumes:
                    additionalProperties:
                      description: How far the claims of one volume are from what the spec asks for.
                      properties:
                        boundCount:
                          description: How many claims are bound.
                          format: int32
                          type: integer
                        currentCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        currentCount:
                          description: How many are still as they were.
                          format: int32
                          type: integer
                        currentStorageClass:
                          description: The StorageClass of those.
                          type: string
                        modifiedCapacity:
                          description: The size of those.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        modifiedCount:
                          description: How many are as the spec asks.
                          format: int32
                          type: integer
                        modifiedStorageClass:
                          description: The StorageClass of those.
                          type: string
                        name:
                          default: ""
                          description: The volume.
                          type: string
                        resizedCapacity:
                          description: An older name for modifiedCapacity.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        resizedCount:
                          description: An older name for modifiedCount.
                          format: int32
                          type: integer
                      type: object
                    description: The pods' volumes, by name.
                    type: object
                type: object
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
