# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: statefulsets.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: StatefulSet
    plural: statefulsets
    shortNames:
    - sts
    - asts
    singular: statefulset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: DESIRED
      type: integer
    - jsonPath: .status.replicas
      name: CURRENT
      type: integer
    - jsonPath: .status.updatedReplicas
      name: UPDATED
      type: integer
    - jsonPath: .status.readyReplicas
      name: READY
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .spec.template.spec.containers[*].name
      name: CONTAINERS
      priority: 1
      type: string
    - jsonPath: .spec.template.spec.containers[*].image
      name: IMAGES
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Pods with stable names and storage, which can be updated in place.
        properties:
          spec:
            description: The pods to run, and how to change them.
            properties:
              lifecycle:
                description: Hooks that hold pods.
                nullable: true
                properties:
                  inPlaceUpdate:
                    description: >-
                      Holds a pod before an update in place, and again after it until the hook is put
                      back.
                    nullable: true
                    properties:
                      finalizersHandler:
                        description: Finalizers that hold a pod.
                        items:
                          type: string
                        type: array
                      labelsHandler:
                        additionalProperties:
                          type: string
                        description: Labels that hold a pod while they have these values.
                        type: object
                      markPodNotReady:
                        description: Takes the pod out of service while it is held.
                        type: boolean
                    type: object
                  preDelete:
                    description: Holds a pod before it is deleted.
                    nullable: true
                    properties:
                      finalizersHandler:
                        description: Finalizers that hold a pod.
                        items:
                          type: string
                        type: array
                      labelsHandler:
                        additionalProperties:
                          type: string
                        description: Labels that hold a pod while they have these values.
                        type: object
                      markPodNotReady:
                        description: Takes the pod out of service while it is held.
                        type: boolean
                    type: object
                  preNormal:
                    description: A new pod is not available until it carries all of this hook.
                    nullable: true
                    properties:
                      finalizersHandler:
                        description: Finalizers that hold a pod.
                        items:
                          type: string
                        type: array
                      labelsHandler:
                        additionalProperties:
                          type: string
                        description: Labels that hold a pod while they have these values.
                        type: object
                      markPodNotReady:
                        description: Takes the pod out of service while it is held.
                        type: boolean
                    type: object
                type: object
              ordinals:
                description: Where numbering starts. Needs the gate `StatefulSetStartOrdinal`.
                nullable: true
                properties:
                  start:
                    description: The lowest ordinal.
                    format: int32
                    type: integer
                type: object
              persistentVolumeClaimRetentionPolicy:
                description: When claims are deleted.
                nullable: true
                properties:
                  whenDeleted:
                    description: "`Retain` (the default) or `Delete`, when the set is deleted."
                    type: string
                  whenScaled:
                    description: "`Retain` (the default) or `Delete`, when an ordinal is no longer wanted."
                    type: string
                type: object
              podManagementPolicy:
                description: "`OrderedReady` (the default) or `Parallel`. It cannot be changed."
                type: string
              replicas:
                description: How many pods to run. By default 1.
                format: int32
                nullable: true
                type: integer
              reserveOrdinals:
                description: "Ordinals to skip: numbers, or inclusive ranges such as `\"3-7\"`. Reserving one counts as scaling in."
                items:
                  x-kubernetes-int-or-string: true
                type: array
              revisionHistoryLimit:
                description: How many unused revisions to keep. By default 10.
                format: int32
                nullable: true
                type: integer
              scaleStrategy:
                description: How fast pods are created.
                nullable: true
                properties:
                  maxUnavailable:
                    description: With the policy `Parallel`, no pod is created while this many are unavailable.
                    nullable: true
                    x-kubernetes-int-or-string: true
                type: object
              selector:
                description: Must match the template's labels, and cannot be changed.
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
              serviceName:
                description: The Service that gives the pods their DNS names. It cannot be changed.
                type: string
              template:
                description: The pod to run.
                x-kubernetes-preserve-unknown-fields: true
              updateStrategy:
                description: How a new template reaches the pods.
                properties:
                  rollingUpdate:
                    description: Settings for `RollingUpdate`.
                    nullable: true
                    properties:
                      inPlaceUpdateStrategy:
                        description: Settings for updates in place.
                        nullable: true
                        properties:
                          gracePeriodSeconds:
                            description: The wait between marking the pod not ready and changing its containers.
                            format: int32
                            type: integer
                        type: object
                      maxUnavailable:
                        description: How many pods may be unavailable. Anything but 1 needs the policy `Parallel`.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      minReadySeconds:
                        description: How long a pod must be ready to count as available. At most 300.
                        format: int32
                        nullable: true
                        type: integer
                      partition:
                        description: The first ordinal to update; with `unorderedUpdate`, how many pods to leave.
                        format: int32
                        nullable: true
                        type: integer
                      paused:
                        description: Stops updates. Scaling goes on.
                        type: boolean
                      podUpdatePolicy:
                        description: "`ReCreate` (the default), `InPlaceIfPossible` or `InPlaceOnly`."
                        type: string
                      unorderedUpdate:
                        description: Updates pods in another order than by ordinal. Needs the policy `Parallel`.
                        nullable: true
                        properties:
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
                        type: object
                    type: object
                  type:
                    description: "`RollingUpdate` (the default) or `OnDelete`."
                    type: string
                type: object
              volumeClaimTemplates:
                description: Claims made for each ordinal.
                x-kubernetes-preserve-unknown-fields: true
              volumeClaimUpdateStrategy:
                description: Whether existing claims follow their templates.
                properties:
                  type:
                    description: "`OnDelete` (the default) leaves them; `OnPodRollingUpdate` grows them. Needs the gate `StatefulSetAutoResizePVCGate`."
                    type: string
                type: object
            required:
            - selector
            - template
            type: object
          status:
            description: What a StatefulSet's pods are doing.
            nullable: true
            properties:
              availableReplicas:
                description: Those that are available.
                format: int32
                type: integer
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              conditions:
                description: "`FailedCreatePod`, while pods cannot be created."
                items:
                  description: One aspect of the state of a StatefulSet or a DaemonSet.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              currentReplicas:
                description: Pods on the current revision.
                format: int32
                type: integer
              currentRevision:
                description: The revision that the last complete rollout reached.
                type: string
              labelSelector:
                description: The selector as text, for autoscalers.
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              readyReplicas:
                description: Those that are ready.
                format: int32
                type: integer
              replicas:
                description: Pods that exist.
                format: int32
                type: integer
              updateRevision:
                description: The revision of the present template.
                type: string
              updatedAvailableReplicas:
                description: Updated pods that are available.
                format: int32
                type: integer
              updatedReadyReplicas:
                description: Updated pods that are ready.
                format: int32
                type: integer
              updatedReplicas:
                description: Pods on the update revision.
                format: int32
                type: integer
              volumeClaims:
                description: How far the claims match their templates.
                items:
                  description: How far the claims of one template match it.
                  properties:
                    compatibleReadyReplicas:
                      description: Those that have got it.
                      format: int32
                      type: integer
                    compatibleReplicas:
                      description: Claims that ask for the template's size.
                      format: int32
                      type: integer
                    volumeClaimName:
                      description: The template's name.
                      type: string
                  required:
                  - compatibleReadyReplicas
                  - compatibleReplicas
                  - volumeClaimName
                  type: object
                type: array
            type: object
        title: StatefulSet
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.labelSelector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: DESIRED
      type: integer
    - jsonPath: .status.replicas
      name: CURRENT
      type: integer
    - jsonPath: .status.updatedReplicas
      name: UPDATED
      type: integer
    - jsonPath: .status.readyReplicas
      name: READY
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .spec.template.spec.containers[*].name
      name: CONTAINERS
      priority: 1
      type: string
    - jsonPath: .spec.template.spec.containers[*].image
      name: IMAGES
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Pods with stable names and storage, which can be updated in place.
        properties:
          spec:
            description: The pods to run, and how to change them.
            properties:
              podManagementPolicy:
                description: "`OrderedReady` (the default) or `Parallel`. It cannot be changed."
                type: string
              replicas:
                description: How many pods to run. By default 1.
                format: int32
                nullable: true
                type: integer
              revisionHistoryLimit:
                description: How many unused revisions to keep. By default 10.
                format: int32
                nullable: true
                type: integer
              selector:
                description: Must match the template's labels, and cannot be changed.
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
              serviceName:
                description: The Service that gives the pods their DNS names. It cannot be changed.
                type: string
              template:
                description: The pod to run.
                x-kubernetes-preserve-unknown-fields: true
              updateStrategy:
                description: How a new template reaches the pods.
                properties:
                  rollingUpdate:
                    description: Settings for `RollingUpdate`.
                    nullable: true
                    properties:
                      inPlaceUpdateStrategy:
                        description: Settings for updates in place.
                        nullable: true
                        properties:
                          gracePeriodSeconds:
                            description: The wait between marking the pod not ready and changing its containers.
                            format: int32
                            type: integer
                        type: object
                      maxUnavailable:
                        description: How many pods may be unavailable. Anything but 1 needs the policy `Parallel`.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      minReadySeconds:
                        description: How long a pod must be ready to count as available. At most 300.
                        format: int32
                        nullable: true
                        type: integer
                      partition:
                        description: The first ordinal to update; with `unorderedUpdate`, how many pods to leave.
                        format: int32
                        nullable: true
                        type: integer
                      paused:
                        description: Stops updates. Scaling goes on.
                        type: boolean
                      podUpdatePolicy:
                        description: "`ReCreate` (the default), `InPlaceIfPossible` or `InPlaceOnly`."
                        type: string
                      unorderedUpdate:
                        description: Updates pods in another order than by ordinal. Needs the policy `Parallel`.
                        nullable: true
                        properties:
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
                        type: object
                    type: object
                  type:
                    description: "`RollingUpdate` (the default) or `OnDelete`."
                    type: string
                type: object
              volumeClaimTemplates:
                description: Claims made for each ordinal.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - selector
            - template
            type: object
          status:
            description: What a StatefulSet's pods are doing.
            nullable: true
            properties:
              availableReplicas:
                description: Those that are available.
                format: int32
                type: integer
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              conditions:
                description: "`FailedCreatePod`, while pods cannot be created."
                items:
                  description: One aspect of the state of a StatefulSet or a DaemonSet.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              currentReplicas:
                description: Pods on the current revision.
                format: int32
                type: integer
              currentRevision:
                description: The revision that the last complete rollout reached.
                type: string
              labelSelector:
                description: The selector as text, for autoscalers.
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              readyReplicas:
                description: Those that are ready.
                format: int32
                type: integer
              replicas:
                description: Pods that exist.
                format: int32
                type: integer
              updateRevision:
                description: The revision of the present template.
                type: string
              updatedReplicas:
                description: Pods on the update revision.
                format: int32
                type: integer
            type: object
        title: StatefulSet
        type: object
    served: true
    storage: false
    subresources:
      scale:
        labelSelectorPath: .status.labelSelector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
