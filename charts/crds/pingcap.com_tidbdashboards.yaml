# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbdashboards.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbDashboard
    plural: tidbdashboards
    shortNames:
    - td
    singular: tidbdashboard
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The web console of a TiDB cluster, in a pod of its own.
        properties:
          spec:
            description: TiDB Dashboard, apart from PD.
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
                default: pingcap/tidb-dashboard
                description: The image. A version replaces its tag.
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
              disableKeyVisualizer:
                description: Switches off the heat map of keys.
                nullable: true
                type: boolean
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
              experimental:
                description: Switches on its experimental features.
                nullable: true
                type: boolean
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
              listenOnLocalhostOnly:
                description: Listens on loopback only.
                nullable: true
                type: boolean
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have, merged over the cluster's.
                type: object
              pathPrefix:
                description: The path under which a proxy serves it.
                nullable: true
                type: string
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
                    nullable: true
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: Added to the Service.
                    type: object
                  loadBalancerClass:
                    description: Which load balancer serves it.
                    nullable: true
                    type: string
                  loadBalancerIP:
                    description: The address to ask the load balancer for.
                    nullable: true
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
                    nullable: true
                    type: integer
                  portName:
                    description: The name of that port.
                    nullable: true
                    type: string
                  type:
                    description: ClusterIP, NodePort or LoadBalancer.
                    nullable: true
                    type: string
                type: object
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
              telemetry:
                description: Whether it reports its use to its makers. By default it does.
                nullable: true
                type: boolean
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
            description: What is known of a server.
            nullable: true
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
        required:
        - spec
        title: TidbDashboard
        type: object
    served: true
    storage: true
    subresources:
      status: {}
