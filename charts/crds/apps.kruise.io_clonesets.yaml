# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clonesets.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: CloneSet
    plural: clonesets
    shortNames:
    - clone
    singular: cloneset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: DESIRED
      type: integer
    - jsonPath: .status.updatedReplicas
      name: UPDATED
      type: integer
    - jsonPath: .status.updatedReadyReplicas
      name: UPDATED_READY
      type: integer
    - jsonPath: .status.updatedAvailableReplicas
      name: UPDATED_AVAILABLE
      type: integer
    - jsonPath: .status.readyReplicas
      name: READY
      type: integer
    - jsonPath: .status.replicas
      name: TOTAL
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
    - jsonPath: .status.labelSelector
      name: SELECTOR
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Interchangeable pods that can be updated in place.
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
              minReadySeconds:
                description: How long a pod must be ready to count as available.
                format: int32
                type: integer
              progressDeadlineSeconds:
                description: How long a rollout may take before the condition `Progressing` turns false.
                format: int32
                nullable: true
                type: integer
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
              scaleStrategy:
                description: How pods are added and removed.
                properties:
                  disablePVCReuse:
                    description: Deletes the claims of a lost pod, where a new pod would take them over.
                    type: boolean
                  maxUnavailable:
                    description: No pod is created while this many, or this percentage, are unavailable.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  podsToDelete:
                    description: Pods to delete, by name. They are replaced unless `replicas` is lowered too.
                    items:
                      type: string
                    type: array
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
              template:
                description: The pod to run.
                x-kubernetes-preserve-unknown-fields: true
              updateStrategy:
                description: How a new template reaches the pods.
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
                  maxSurge:
                    description: How many pods may exist beyond `replicas`. By default 0.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  maxUnavailable:
                    description: How many pods may be unavailable. By default 20%.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  partition:
                    description: How many pods, or what percentage, to leave on old revisions.
                    nullable: true
                    x-kubernetes-int-or-string: true
                  paused:
                    description: Stops updates. Scaling goes on.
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
                    description: Groups of pods to spread over the rollout.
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
                  type:
                    description: "`ReCreate` (the default), `InPlaceIfPossible`, `InPlaceOnly` or `OnDelete`."
                    type: string
                type: object
              volumeClaimTemplates:
                description: Claims made for each pod. They are deleted when the controller deletes the pod.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - selector
            - template
            type: object
          status:
            description: What a CloneSet's pods are doing.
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
                description: "`Progressing`, `FailedScale` and `FailedUpdate`."
                items:
                  description: One aspect of a CloneSet's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: When the reason last changed.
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
              currentRevision:
                description: The revision that the last complete rollout reached.
                type: string
              expectedUpdatedReplicas:
                description: How many pods the partition lets be updated.
                format: int32
                type: integer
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
                description: Active pods.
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
            type: object
        title: CloneSet
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.labelSelector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
