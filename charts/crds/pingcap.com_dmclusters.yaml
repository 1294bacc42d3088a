# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dmclusters.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: DMCluster
    plural: dmclusters
    shortNames:
    - dc
    singular: dmcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.master.image
      name: Master
      type: string
    - jsonPath: .spec.master.storageSize
      name: Storage
      type: string
    - jsonPath: .status.master.statefulSet.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .spec.master.replicas
      name: Desire
      type: integer
    - jsonPath: .status.worker.image
      name: Worker
      type: string
    - jsonPath: .spec.worker.storageSize
      name: Storage
      type: string
    - jsonPath: .status.worker.statefulSet.readyReplicas
      name: Ready
      type: string
    - jsonPath: .spec.worker.replicas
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
        description: "A data migration cluster: masters that hand out sources, and workers that replicate them."
        properties:
          spec:
            description: The components, and the settings that each has unless it gives its own.
            properties:
              affinity:
                description: Where the pods may run.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              annotations:
                additionalProperties:
                  type: string
                description: Annotations of each pod.
                type: object
              configUpdateStrategy:
                description: RollingUpdate restarts pods for a new config. InPlace, the default, does not.
                type: string
              discovery:
                description: The service through which new masters find each other.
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
                  address:
                    description: Has no effect.
                    type: string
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
                description: More DNS settings.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dnsPolicy:
                description: Where names are resolved.
                type: string
              enablePVReclaim:
                description: Deletes the volumes that a scale-in leaves.
                type: boolean
              hostNetwork:
                description: Puts the pods on their nodes' network.
                type: boolean
              imagePullPolicy:
                default: IfNotPresent
                description: When images are pulled.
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
              labels:
                additionalProperties:
                  type: string
                description: Labels of each pod.
                type: object
              master:
                description: The masters.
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
                    default: pingcap/dm
                    description: The image without its tag.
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
                    description: Its settings, as TOML text or as a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dataSubDir:
                    description: The folder within the volume that holds the data.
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
                    description: How many spares may stand in for failed members. By default 3.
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
                    description: How many masters run.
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
                    description: The Service for clients.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Added to the Service.
                        type: object
                      clusterIP:
                        description: The address to ask for.
                        type: string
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
                      masterNodePort:
                        description: A fixed node port.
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
                      type:
                        description: ClusterIP, NodePort or LoadBalancer.
                        type: string
                    type: object
                  startUpScriptVersion:
                    description: With v1, a starting master looks up its name with dig.
                    enum:
                    - ""
                    - v1
                    type: string
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The class of the volumes.
                    type: string
                  storageSize:
                    description: The size of each volume. By default 10Gi.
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
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have.
                type: object
              paused:
                description: Stops scaling and updating. The status is still kept.
                type: boolean
              podManagementPolicy:
                description: Parallel, the default, or OrderedReady.
                type: string
              podSecurityContext:
                description: Security settings of each pod.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preferIPv6:
                description: Gives the Services an address of each family, where the cluster has both.
                type: boolean
              priorityClassName:
                description: The priority of the pods.
                type: string
              pvReclaimPolicy:
                default: Retain
                description: What becomes of a volume when its claim is deleted.
                type: string
              schedulerName:
                description: The scheduler of the pods.
                type: string
              statefulSetUpdateStrategy:
                description: OnDelete leaves restarts to you.
                type: string
              suspendAction:
                description: Stops the pods, and keeps their volumes.
                properties:
                  suspendStatefulSet:
                    description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                    type: boolean
                type: object
              timezone:
                description: The time zone of the servers. By default UTC.
                type: string
              tlsClientSecretNames:
                description: >-
                  Secrets with certificates for sources and targets, mounted under
                  /var/lib/source-tls.
                items:
                  type: string
                type: array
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
                description: Taints that the pods put up with.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              topologySpreadConstraints:
                description: How the pods of a component are spread.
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
              version:
                description: The tag of the images.
                type: string
              worker:
                description: The workers.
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
                    default: pingcap/dm
                    description: The image without its tag.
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
                    description: Its settings, as TOML text or as a map.
                    x-kubernetes-preserve-unknown-fields: true
                  configUpdateStrategy:
                    description: >-
                      InPlace changes the config file and restarts nothing. RollingUpdate restarts
                      the pods for it.
                    type: string
                  dataSubDir:
                    description: "Has no effect: a source names the folder of its relay log."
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
                    description: Removes the spares of one failover.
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
                  maxFailoverCount:
                    description: How many spares may stand in for failed members. By default 3.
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
                    description: Removes the spares once the regular workers are back.
                    type: boolean
                  replicas:
                    description: How many workers run.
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
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    type: string
                  storageClassName:
                    description: The class of the volumes.
                    type: string
                  storageSize:
                    description: The size of each volume. By default 10Gi.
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
            type: object
          status:
            description: >-
              What is known of a cluster. It also records failovers, so it must not be
              cleared.
            properties:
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
              master:
                description: The masters.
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
                    description: Masters that failed, and get a spare once they are removed.
                    type: object
                  image:
                    description: The image in its StatefulSet.
                    type: string
                  leader:
                    description: The master that leads.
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
                    description: The masters, by name.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: The masters answered when they were last asked.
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
                    description: Pods that are no members yet.
                    type: object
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
              worker:
                description: The workers.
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
                    description: Names the present failover, for failover.recoverByUID.
                    type: string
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
                    description: Workers that failed, of which each has a spare.
                    type: object
                  image:
                    description: The image in its StatefulSet.
                    type: string
                  members:
                    additionalProperties:
                      description: A worker, as the masters see it.
                      properties:
                        addr:
                          description: Where it listens.
                          type: string
                        lastTransitionTime:
                          description: When its stage last changed.
                          format: date-time
                          type: string
                        name:
                          description: The name of its pod.
                          type: string
                        stage:
                          description: One of free, bound, relay and offline.
                          type: string
                      type: object
                    description: The workers, by name.
                    type: object
                  phase:
                    description: Normal, Scale, Upgrade or Suspend.
                    type: string
                  statefulSet:
                    description: A copy of the StatefulSet's status.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: The masters answered when they were last asked.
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
