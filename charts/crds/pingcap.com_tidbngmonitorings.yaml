# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbngmonitorings.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbNGMonitoring
    plural: tidbngmonitorings
    shortNames:
    - tngm
    singular: tidbngmonitoring
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Continuous profiling and Top SQL for a TiDB cluster.
        properties:
          spec:
            description: The server, and the settings that it has unless it gives its own.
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
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              annotations:
                additionalProperties:
                  type: string
                description: Added to the pods, over the cluster's.
                type: object
              automountServiceAccountToken:
                description: Whether the pods get an API token.
                nullable: true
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
              clusterDomain:
                description: The DNS domain in the address that it advertises.
                nullable: true
                type: string
              clusters:
                description: The one TidbCluster that it serves.
                items:
                  description: Names a TidbCluster.
                  properties:
                    clusterDomain:
                      description: The DNS domain of the Kubernetes cluster it runs in.
                      nullable: true
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace. This cluster's by default.
                      nullable: true
                      type: string
                  required:
                  - name
                  type: object
                type: array
              configUpdateStrategy:
                description: >-
                  InPlace changes the config file and restarts nothing. RollingUpdate restarts
                  the pods for it.
                nullable: true
                type: string
              dnsConfig:
                description: The pods' resolver settings.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              dnsPolicy:
                description: The pods' DNS policy.
                nullable: true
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
                nullable: true
                type: boolean
              image:
                description: The whole image name. Counts only if baseImage is empty.
                nullable: true
                type: string
              imagePullPolicy:
                description: "When the image is pulled: Always, IfNotPresent or Never."
                nullable: true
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
              ngMonitoring:
                description: The server.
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
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Added to the pods, over the cluster's.
                    type: object
                  automountServiceAccountToken:
                    description: Whether the pods get an API token.
                    nullable: true
                    type: boolean
                  baseImage:
                    default: pingcap/ng-monitoring
                    description: The image without its tag.
                    nullable: true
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
                    nullable: true
                    type: string
                  dnsConfig:
                    description: The pods' resolver settings.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dnsPolicy:
                    description: The pods' DNS policy.
                    nullable: true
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
                    nullable: true
                    type: boolean
                  image:
                    description: The whole image name. Counts only if baseImage is empty.
                    nullable: true
                    type: string
                  imagePullPolicy:
                    description: "When the image is pulled: Always, IfNotPresent or Never."
                    nullable: true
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
                    nullable: true
                    type: string
                  podSecurityContext:
                    description: The pods' security context.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The pods' PriorityClass.
                    nullable: true
                    type: string
                  readinessProbe:
                    description: How the kubelet tells that a server is ready.
                    nullable: true
                    properties:
                      initialDelaySeconds:
                        description: The wait before the first check.
                        format: int32
                        minimum: 0.0
                        nullable: true
                        type: integer
                      periodSeconds:
                        description: The time between checks.
                        format: int32
                        minimum: 1.0
                        nullable: true
                        type: integer
                      type:
                        description: "`tcp` connects to the server's port. `command` asks its status page."
                        enum:
                        - tcp
                        - command
                        nullable: true
                        type: string
                    type: object
                  requests:
                    additionalProperties:
                      pattern: >-
                        ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                      x-kubernetes-int-or-string: true
                    description: What the main container is guaranteed. `storage` sizes the data volume.
                    type: object
                  retentionPeriod:
                    description: How long data is kept.
                    nullable: true
                    type: string
                  schedulerName:
                    description: The scheduler that places the pods.
                    nullable: true
                    type: string
                  securityContext:
                    description: The main container's security context.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSetUpdateStrategy:
                    description: RollingUpdate, or OnDelete to leave every restart to you.
                    nullable: true
                    type: string
                  storageClassName:
                    description: The class of its volumes.
                    nullable: true
                    type: string
                  storageVolumes:
                    description: More volumes.
                    items:
                      description: A further persistent volume for each pod.
                      properties:
                        mountPath:
                          description: Where the main container sees it. Not mounted if empty.
                          nullable: true
                          type: string
                        name:
                          description: Names the volume and its claims.
                          type: string
                        storageClassName:
                          description: The StorageClass, in place of the component's.
                          nullable: true
                          type: string
                        storageSize:
                          description: The size, as a quantity.
                          type: string
                        volumeAttributesClassName:
                          description: The VolumeAttributesClass of the claims.
                          nullable: true
                          type: string
                      required:
                      - name
                      - storageSize
                      type: object
                    type: array
                  suspendAction:
                    description: Stops the component and keeps its data.
                    nullable: true
                    properties:
                      suspendStatefulSet:
                        description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                        nullable: true
                        type: boolean
                    type: object
                  terminationGracePeriodSeconds:
                    description: How long a server has to stop before it is killed.
                    format: int64
                    nullable: true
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
                          nullable: true
                          type: integer
                        minDomains:
                          description: How many domains there must be.
                          format: int32
                          nullable: true
                          type: integer
                        nodeAffinityPolicy:
                          description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                          nullable: true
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
                    nullable: true
                    type: string
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have, merged over the cluster's.
                type: object
              paused:
                description: Leaves its objects as they are.
                nullable: true
                type: boolean
              podManagementPolicy:
                description: Parallel or OrderedReady. Fixed once the StatefulSet exists.
                nullable: true
                type: string
              podSecurityContext:
                description: The pods' security context.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              preferIPv6:
                description: Gives the Services an address of each family, where the cluster has both.
                nullable: true
                type: boolean
              priorityClassName:
                description: The pods' PriorityClass.
                nullable: true
                type: string
              pvReclaimPolicy:
                default: Retain
                description: What becomes of a volume when its claim is deleted.
                nullable: true
                type: string
              readinessProbe:
                description: How the kubelet tells that a server is ready.
                nullable: true
                properties:
                  initialDelaySeconds:
                    description: The wait before the first check.
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  periodSeconds:
                    description: The time between checks.
                    format: int32
                    minimum: 1.0
                    nullable: true
                    type: integer
                  type:
                    description: "`tcp` connects to the server's port. `command` asks its status page."
                    enum:
                    - tcp
                    - command
                    nullable: true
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
                nullable: true
                type: string
              securityContext:
                description: The main container's security context.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              statefulSetUpdateStrategy:
                description: RollingUpdate, or OnDelete to leave every restart to you.
                nullable: true
                type: string
              suspendAction:
                description: Stops the component and keeps its data.
                nullable: true
                properties:
                  suspendStatefulSet:
                    description: Deletes the StatefulSet and its pods. Volumes, Services and ConfigMaps stay.
                    nullable: true
                    type: boolean
                type: object
              terminationGracePeriodSeconds:
                description: How long a server has to stop before it is killed.
                format: int64
                nullable: true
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
                      nullable: true
                      type: integer
                    minDomains:
                      description: How many domains there must be.
                      format: int32
                      nullable: true
                      type: integer
                    nodeAffinityPolicy:
                      description: "Honor or Ignore: whether only the nodes that a pod may run on are counted."
                      nullable: true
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
                nullable: true
                type: string
            required:
            - clusters
            type: object
          status:
            description: What is known of a TidbNGMonitoring.
            nullable: true
            properties:
              ngMonitoring:
                description: Its server.
                properties:
                  phase:
                    description: Normal or Upgrade.
                    type: string
                  statefulSet:
                    description: A copy of the status of its StatefulSet.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  synced:
                    description: Its StatefulSet has been seen.
                    type: boolean
                type: object
            type: object
        required:
        - spec
        title: TidbNgMonitoring
        type: object
    served: true
    storage: true
    subresources:
      status: {}
