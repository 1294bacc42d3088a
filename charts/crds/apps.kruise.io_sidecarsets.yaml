# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sidecarsets.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: SidecarSet
    plural: sidecarsets
    singular: sidecarset
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.matchedPods
      name: MATCHED
      type: integer
    - jsonPath: .status.updatedPods
      name: UPDATED
      type: integer
    - jsonPath: .status.readyPods
      name: READY
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Containers that are added to new pods, and updated in place.
        properties:
          spec:
            description: What to add, and to which pods.
            properties:
              containers:
                description: Containers to add.
                items:
                  description: A container, and how it joins a pod.
                  properties:
                    podInjectPolicy:
                      description: "`BeforeAppContainer` (the default) or `AfterAppContainer` (the default for init containers)."
                      type: string
                    resourcesPolicy:
                      description: Computes its resources from those of other containers, in place of `resources`.
                      nullable: true
                      properties:
                        resourcesExpr:
                          description: What to make of the result.
                          properties:
                            limits:
                              description: From the targets' limits.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                            requests:
                              description: From the targets' requests.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                          type: object
                        targetContainersMode:
                          description: Whether to take their `sum` or their `max`.
                          enum:
                          - sum
                          - max
                          type: string
                        targetContainersNameRegex:
                          default: .*
                          description: Which containers count.
                          type: string
                      required:
                      - resourcesExpr
                      - targetContainersMode
                      type: object
                    shareVolumeDevicePolicy:
                      description: Whether it gets their block devices.
                      nullable: true
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    shareVolumePolicy:
                      description: Whether it gets the mounts of the pod's own containers.
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    transferEnv:
                      description: Variables to copy from the pod's own containers.
                      items:
                        description: Variables to copy from one container.
                        properties:
                          envName:
                            description: A variable.
                            type: string
                          envNames:
                            description: Several variables.
                            items:
                              type: string
                            type: array
                          sourceContainerName:
                            description: The container.
                            type: string
                          sourceContainerNameFrom:
                            description: Where the pod names the container.
                            nullable: true
                            properties:
                              fieldRef:
                                description: A label or an annotation.
                                nullable: true
                                properties:
                                  apiVersion:
                                    description: The version in which the path is written.
                                    type: string
                                  fieldPath:
                                    description: "`metadata.labels['KEY']` or `metadata.annotations['KEY']`."
                                    type: string
                                required:
                                - fieldPath
                                type: object
                            type: object
                        type: object
                      type: array
                    upgradeStrategy:
                      description: How its image is changed.
                      properties:
                        hotUpgradeEmptyImage:
                          description: The image that the idle one of a hot pair runs.
                          type: string
                        upgradeType:
                          description: "`ColdUpgrade` (the default) restarts it; `HotUpgrade` starts the new one before it stops the old."
                          type: string
                      type: object
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              customVersion:
                description: A name for this version, by which injection can be pinned to it.
                type: string
              imagePullSecrets:
                description: Pull secrets to add.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              initContainers:
                description: Init containers to add.
                items:
                  description: A container, and how it joins a pod.
                  properties:
                    podInjectPolicy:
                      description: "`BeforeAppContainer` (the default) or `AfterAppContainer` (the default for init containers)."
                      type: string
                    resourcesPolicy:
                      description: Computes its resources from those of other containers, in place of `resources`.
                      nullable: true
                      properties:
                        resourcesExpr:
                          description: What to make of the result.
                          properties:
                            limits:
                              description: From the targets' limits.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                            requests:
                              description: From the targets' requests.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                          type: object
                        targetContainersMode:
                          description: Whether to take their `sum` or their `max`.
                          enum:
                          - sum
                          - max
                          type: string
                        targetContainersNameRegex:
                          default: .*
                          description: Which containers count.
                          type: string
                      required:
                      - resourcesExpr
                      - targetContainersMode
                      type: object
                    shareVolumeDevicePolicy:
                      description: Whether it gets their block devices.
                      nullable: true
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    shareVolumePolicy:
                      description: Whether it gets the mounts of the pod's own containers.
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    transferEnv:
                      description: Variables to copy from the pod's own containers.
                      items:
                        description: Variables to copy from one container.
                        properties:
                          envName:
                            description: A variable.
                            type: string
                          envNames:
                            description: Several variables.
                            items:
                              type: string
                            type: array
                          sourceContainerName:
                            description: The container.
                            type: string
                          sourceContainerNameFrom:
                            description: Where the pod names the container.
                            nullable: true
                            properties:
                              fieldRef:
                                description: A label or an annotation.
                                nullable: true
                                properties:
                                  apiVersion:
                                    description: The version in which the path is written.
                                    type: string
                                  fieldPath:
                                    description: "`metadata.labels['KEY']` or `metadata.annotations['KEY']`."
                                    type: string
                                required:
                                - fieldPath
                                type: object
                            type: object
                        type: object
                      type: array
                    upgradeStrategy:
                      description: How its image is changed.
                      properties:
                        hotUpgradeEmptyImage:
                          description: The image that the idle one of a hot pair runs.
                          type: string
                        upgradeType:
                          description: "`ColdUpgrade` (the default) restarts it; `HotUpgrade` starts the new one before it stops the old."
                          type: string
                      type: object
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              injectionStrategy:
                description: What new pods get.
                properties:
                  paused:
                    description: New pods get nothing.
                    type: boolean
                  revision:
                    description: A version to inject in place of the latest.
                    nullable: true
                    properties:
                      customVersion:
                        description: The `customVersion` that it had.
                        nullable: true
                        type: string
                      policy:
                        default: Always
                        description: "`Always` injects it into every pod; `Partial` only into those that the update strategy would leave old."
                        enum:
                        - Always
                        - Partial
                        type: string
                      revisionName:
                        description: The name of its ControllerRevision.
                        nullable: true
                        type: string
                    type: object
                type: object
              namespaceSelector:
                description: Their namespaces. By default, all.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must be present with these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              patchPodMetadata:
                description: Annotations to add.
                items:
                  description: Annotations to put on the pods.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Their keys must be allowed in the ConfigMap `kruise-configuration`.
                      type: object
                    patchPolicy:
                      description: "`Retain` (the default) keeps a value that the pod has; the others are `Overwrite` and `MergePatchJson`."
                      type: string
                  type: object
                type: array
              revisionHistoryLimit:
                description: How many unused revisions to keep. By default 10.
                format: int32
                nullable: true
                type: integer
              selector:
                description: The pods that get the sidecars.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must be present with these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              updateStrategy:
                description: How new images reach existing pods.
                properties:
                  maxUnavailable:
                    description: How many updated pods may be not ready. By default 1.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  partition:
                    description: How many pods, or what percentage, to leave as they are.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  paused:
                    description: Stops updates.
                    type: boolean
                  priorityStrategy:
                    description: Which pods go first.
                    nullable: true
                    properties:
                      orderPriority:
                        description: Orders pods by the number at the end of a label's value, highest first.
                        items:
                          description: A label to order pods by.
                          properties:
                            orderedKey:
                              description: The label's key.
                              type: string
                          required:
                          - orderedKey
                          type: object
                        type: array
                      weightPriority:
                        description: Orders pods by the sum of the weights that they match, highest first.
                        items:
                          description: A weight for some pods.
                          properties:
                            matchSelector:
                              description: The pods that get it.
                              properties:
                                matchExpressions:
                                  description: Further requirements, all of which must hold.
                                  items:
                                    properties:
                                      key:
                                        description: The label to test.
                                        type: string
                                      operator:
                                        description: In, NotIn, Exists or DoesNotExist.
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Labels that must be present with these values.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              description: From 0 to 100.
                              format: int32
                              type: integer
                          required:
                          - matchSelector
                          - weight
                          type: object
                        type: array
                    type: object
                  scatterStrategy:
                    description: >-
                      Groups of pods to spread over the rollout. The value `*` stands for each value
                      in use.
                    items:
                      description: A label whose pods are spread evenly over a rollout.
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        value:
                          description: The label's value.
                          type: string
                      required:
                      - key
                      - value
                      type: object
                    type: array
                  selector:
                    description: Updates only these pods.
                    properties:
                      matchExpressions:
                        description: Further requirements, all of which must hold.
                        items:
                          properties:
                            key:
                              description: The label to test.
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must be present with these values.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  type:
                    description: "`RollingUpdate` (the default) or `NotUpdate`."
                    type: string
                type: object
              volumes:
                description: Volumes, added where a sidecar mounts them and the pod has none of that name.
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: How far a SidecarSet's pods are updated.
            nullable: true
            properties:
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              latestRevision:
                description: The name of the newest revision.
                type: string
              matchedPods:
                description: Active pods that have these sidecars.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              readyPods:
                description: Matched pods that are ready.
                format: int32
                type: integer
              updatedPods:
                description: Those with the latest version.
                format: int32
                type: integer
              updatedReadyPods:
                description: Updated pods that are ready.
                format: int32
                type: integer
            type: object
        title: SidecarSet
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.matchedPods
      name: MATCHED
      type: integer
    - jsonPath: .status.updatedPods
      name: UPDATED
      type: integer
    - jsonPath: .status.readyPods
      name: READY
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Containers that are added to new pods, and updated in place.
        properties:
          spec:
            description: What to add, and to which pods.
            properties:
              containers:
                description: Containers to add.
                items:
                  description: A container, and how it joins a pod.
                  properties:
                    podInjectPolicy:
                      description: "`BeforeAppContainer` (the default) or `AfterAppContainer` (the default for init containers)."
                      type: string
                    resourcesPolicy:
                      description: Computes its resources from those of other containers, in place of `resources`.
                      nullable: true
                      properties:
                        resourcesExpr:
                          description: What to make of the result.
                          properties:
                            limits:
                              description: From the targets' limits.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                            requests:
                              description: From the targets' requests.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                          type: object
                        targetContainersMode:
                          description: Whether to take their `sum` or their `max`.
                          enum:
                          - sum
                          - max
                          type: string
                        targetContainersNameRegex:
                          default: .*
                          description: Which containers count.
                          type: string
                      required:
                      - resourcesExpr
                      - targetContainersMode
                      type: object
                    shareVolumeDevicePolicy:
                      description: Whether it gets their block devices.
                      nullable: true
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    shareVolumePolicy:
                      description: Whether it gets the mounts of the pod's own containers.
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    transferEnv:
                      description: Variables to copy from the pod's own containers.
                      items:
                        description: Variables to copy from one container.
                        properties:
                          envName:
                            description: A variable.
                            type: string
                          envNames:
                            description: Several variables.
                            items:
                              type: string
                            type: array
                          sourceContainerName:
                            description: The container.
                            type: string
                          sourceContainerNameFrom:
                            description: Where the pod names the container.
                            nullable: true
                            properties:
                              fieldRef:
                                description: A label or an annotation.
                                nullable: true
                                properties:
                                  apiVersion:
                                    description: The version in which the path is written.
                                    type: string
                                  fieldPath:
                                    description: "`metadata.labels['KEY']` or `metadata.annotations['KEY']`."
                                    type: string
                                required:
                                - fieldPath
                                type: object
                            type: object
                        type: object
                      type: array
                    upgradeStrategy:
                      description: How its image is changed.
                      properties:
                        hotUpgradeEmptyImage:
                          description: The image that the idle one of a hot pair runs.
                          type: string
                        upgradeType:
                          description: "`ColdUpgrade` (the default) restarts it; `HotUpgrade` starts the new one before it stops the old."
                          type: string
                      type: object
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              imagePullSecrets:
                description: Pull secrets to add.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              initContainers:
                description: Init containers to add.
                items:
                  description: A container, and how it joins a pod.
                  properties:
                    podInjectPolicy:
                      description: "`BeforeAppContainer` (the default) or `AfterAppContainer` (the default for init containers)."
                      type: string
                    resourcesPolicy:
                      description: Computes its resources from those of other containers, in place of `resources`.
                      nullable: true
                      properties:
                        resourcesExpr:
                          description: What to make of the result.
                          properties:
                            limits:
                              description: From the targets' limits.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                            requests:
                              description: From the targets' requests.
                              nullable: true
                              properties:
                                cpu:
                                  description: An expression in `cpu`.
                                  type: string
                                memory:
                                  description: An expression in `memory`.
                                  type: string
                              type: object
                          type: object
                        targetContainersMode:
                          description: Whether to take their `sum` or their `max`.
                          enum:
                          - sum
                          - max
                          type: string
                        targetContainersNameRegex:
                          default: .*
                          description: Which containers count.
                          type: string
                      required:
                      - resourcesExpr
                      - targetContainersMode
                      type: object
                    shareVolumeDevicePolicy:
                      description: Whether it gets their block devices.
                      nullable: true
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    shareVolumePolicy:
                      description: Whether it gets the mounts of the pod's own containers.
                      properties:
                        type:
                          description: "`disabled` (the default) or `enabled`."
                          type: string
                      type: object
                    transferEnv:
                      description: Variables to copy from the pod's own containers.
                      items:
                        description: Variables to copy from one container.
                        properties:
                          envName:
                            description: A variable.
                            type: string
                          envNames:
                            description: Several variables.
                            items:
                              type: string
                            type: array
                          sourceContainerName:
                            description: The container.
                            type: string
                          sourceContainerNameFrom:
                            description: Where the pod names the container.
                            nullable: true
                            properties:
                              fieldRef:
                                description: A label or an annotation.
                                nullable: true
                                properties:
                                  apiVersion:
                                    description: The version in which the path is written.
                                    type: string
                                  fieldPath:
                                    description: "`metadata.labels['KEY']` or `metadata.annotations['KEY']`."
                                    type: string
                                required:
                                - fieldPath
                                type: object
                            type: object
                        type: object
                      type: array
                    upgradeStrategy:
                      description: How its image is changed.
                      properties:
                        hotUpgradeEmptyImage:
                          description: The image that the idle one of a hot pair runs.
                          type: string
                        upgradeType:
                          description: "`ColdUpgrade` (the default) restarts it; `HotUpgrade` starts the new one before it stops the old."
                          type: string
                      type: object
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              injectionStrategy:
                description: What new pods get.
                properties:
                  paused:
                    description: New pods get nothing.
                    type: boolean
                  revision:
                    description: A version to inject in place of the latest.
                    nullable: true
                    properties:
                      customVersion:
                        description: The `customVersion` that it had.
                        nullable: true
                        type: string
                      policy:
                        default: Always
                        description: "`Always` injects it into every pod; `Partial` only into those that the update strategy would leave old."
                        enum:
                        - Always
                        - Partial
                        type: string
                      revisionName:
                        description: The name of its ControllerRevision.
                        nullable: true
                        type: string
                    type: object
                type: object
              namespace:
                description: The only namespace to serve. It overrides `namespaceSelector`.
                type: string
              namespaceSelector:
                description: Their namespaces. By default, all.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must be present with these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              patchPodMetadata:
                description: Annotations to add.
                items:
                  description: Annotations to put on the pods.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Their keys must be allowed in the ConfigMap `kruise-configuration`.
                      type: object
                    patchPolicy:
                      description: "`Retain` (the default) keeps a value that the pod has; the others are `Overwrite` and `MergePatchJson`."
                      type: string
                  type: object
                type: array
              revisionHistoryLimit:
                description: How many unused revisions to keep. By default 10.
                format: int32
                nullable: true
                type: integer
              selector:
                description: The pods that get the sidecars.
                properties:
                  matchExpressions:
                    description: Further requirements, all of which must hold.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must be present with these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              updateStrategy:
                description: How new images reach existing pods.
                properties:
                  maxUnavailable:
                    description: How many updated pods may be not ready. By default 1.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  partition:
                    description: How many pods, or what percentage, to leave as they are.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  paused:
                    description: Stops updates.
                    type: boolean
                  priorityStrategy:
                    description: Which pods go first.
                    nullable: true
                    properties:
                      orderPriority:
                        description: Orders pods by the number at the end of a label's value, highest first.
                        items:
                          description: A label to order pods by.
                          properties:
                            orderedKey:
                              description: The label's key.
                              type: string
                          required:
                          - orderedKey
                          type: object
                        type: array
                      weightPriority:
                        description: Orders pods by the sum of the weights that they match, highest first.
                        items:
                          description: A weight for some pods.
                          properties:
                            matchSelector:
                              description: The pods that get it.
                              properties:
                                matchExpressions:
                                  description: Further requirements, all of which must hold.
                                  items:
                                    properties:
                                      key:
                                        description: The label to test.
                                        type: string
                                      operator:
                                        description: In, NotIn, Exists or DoesNotExist.
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Labels that must be present with these values.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              description: From 0 to 100.
                              format: int32
                              type: integer
                          required:
                          - matchSelector
                          - weight
                          type: object
                        type: array
                    type: object
                  scatterStrategy:
                    description: >-
                      Groups of pods to spread over the rollout. The value `*` stands for each value
                      in use.
                    items:
                      description: A label whose pods are spread evenly over a rollout.
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        value:
                          description: The label's value.
                          type: string
                      required:
                      - key
                      - value
                      type: object
                    type: array
                  selector:
                    description: Updates only these pods.
                    properties:
                      matchExpressions:
                        description: Further requirements, all of which must hold.
                        items:
                          properties:
                            key:
                              description: The label to test.
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must be present with these values.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  type:
                    description: "`RollingUpdate` (the default) or `NotUpdate`."
                    type: string
                type: object
              volumes:
                description: Volumes, added where a sidecar mounts them and the pod has none of that name.
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: How far a SidecarSet's pods are updated.
            nullable: true
            properties:
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              latestRevision:
                description: The name of the newest revision.
                type: string
              matchedPods:
                description: Active pods that have these sidecars.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              readyPods:
                description: Matched pods that are ready.
                format: int32
                type: integer
              updatedPods:
                description: Those with the latest version.
                format: int32
                type: integer
              updatedReadyPods:
                description: Updated pods that are ready.
                format: int32
                type: integer
            type: object
        title: SidecarSet
        type: object
    served: true
    storage: false
    subresources:
      status: {}
