# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: daemonsets.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: DaemonSet
    plural: daemonsets
    shortNames:
    - daemon
    - ads
    singular: daemonset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.desiredNumberScheduled
      name: DESIRED
      type: integer
    - jsonPath: .status.currentNumberScheduled
      name: CURRENT
      type: integer
    - jsonPath: .status.numberReady
      name: READY
      type: integer
    - jsonPath: .status.updatedNumberScheduled
      name: UP-TO-DATE
      type: integer
    - jsonPath: .status.numberAvailable
      name: AVAILABLE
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
        description: A pod on each node, which can be updated in place.
        properties:
          spec:
            description: The pod to run, and how to change it.
            properties:
              burstReplicas:
                description: The most pods to create, delete or update in one pass. By default 250.
                nullable: true
                x-kubernetes-int-or-string: true
              lifecycle:
                description: Hooks that hold pods. Only `preDelete` applies.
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
              revisionHistoryLimit:
                description: How many unused revisions to keep. By default 10.
                format: int32
                nullable: true
                type: integer
              scaleStrategy:
                description: How pods are created.
                nullable: true
                properties:
                  partitionedScaling:
                    description: Makes the partition hold back new pods as well.
                    type: boolean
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
                  rollingUpdate:
                    description: Settings for `RollingUpdate`.
                    nullable: true
                    properties:
                      maxSurge:
                        description: How many nodes may run the new pod beside the old one. By default 0.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        description: How many nodes may lack an available pod. By default 1.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      partition:
                        description: How many pods, or what percentage, to leave on old revisions.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      paused:
                        description: Stops updates.
                        nullable: true
                        type: boolean
                      rollingUpdateType:
                        description: "`Standard` (the default) or `InPlaceIfPossible`."
                        type: string
                      selector:
                        description: Updates only the nodes with these labels.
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
                    type: object
                  type:
                    description: "`RollingUpdate` (the default) or `OnDelete`."
                    type: string
                type: object
            required:
            - selector
            - template
            type: object
          status:
            description: What a DaemonSet's pods are doing.
            nullable: true
            properties:
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              conditions:
                description: Further observations.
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
              currentNumberScheduled:
                description: Nodes that should run the pod, and have one.
                format: int32
                type: integer
              desiredNumberScheduled:
                description: Nodes that should run the pod.
                format: int32
                type: integer
              numberAvailable:
                description: Those whose pod is available.
                format: int32
                type: integer
              numberMisscheduled:
                description: Nodes that have one, and should not.
                format: int32
                type: integer
              numberReady:
                description: Those whose pod is ready.
                format: int32
                type: integer
              numberUnavailable:
                description: Those without an available pod.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              updateRevision:
                description: The hash of the newest revision.
                type: string
              updatedNumberScheduled:
                description: Those whose pod is on the newest revision.
                format: int32
                type: integer
            type: object
        title: DaemonSet
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.desiredNumberScheduled
      name: DESIRED
      type: integer
    - jsonPath: .status.currentNumberScheduled
      name: CURRENT
      type: integer
    - jsonPath: .status.numberReady
      name: READY
      type: integer
    - jsonPath: .status.updatedNumberScheduled
      name: UP-TO-DATE
      type: integer
    - jsonPath: .status.numberAvailable
      name: AVAILABLE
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
        description: A pod on each node, which can be updated in place.
        properties:
          spec:
            description: The pod to run, and how to change it.
            properties:
              burstReplicas:
                description: The most pods to create, delete or update in one pass. By default 250.
                nullable: true
                x-kubernetes-int-or-string: true
              lifecycle:
                description: Hooks that hold pods. Only `preDelete` applies.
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
                      maxSurge:
                        description: How many nodes may run the new pod beside the old one. By default 0.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        description: How many nodes may lack an available pod. By default 1.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      partition:
                        description: How many pods, or what percentage, to leave on old revisions.
                        nullable: true
                        x-kubernetes-int-or-string: true
                      paused:
                        description: Stops updates.
                        nullable: true
                        type: boolean
                      rollingUpdateType:
                        description: "`Standard` (the default) or `InPlaceIfPossible`."
                        type: string
                      selector:
                        description: Updates only the nodes with these labels.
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
                    type: object
                  type:
                    description: "`RollingUpdate` (the default) or `OnDelete`."
                    type: string
                type: object
            required:
            - selector
            - template
            type: object
          status:
            description: What a DaemonSet's pods are doing.
            nullable: true
            properties:
              collisionCount:
                description: Goes into the names of revisions, and is raised when one is taken.
                format: int32
                nullable: true
                type: integer
              conditions:
                description: Further observations.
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
              currentNumberScheduled:
                description: Nodes that should run the pod, and have one.
                format: int32
                type: integer
              daemonSetHash:
                description: The hash of the newest revision.
                type: string
              desiredNumberScheduled:
                description: Nodes that should run the pod.
                format: int32
                type: integer
              numberAvailable:
                description: Those whose pod is available.
                format: int32
                type: integer
              numberMisscheduled:
                description: Nodes that have one, and should not.
                format: int32
                type: integer
              numberReady:
                description: Those whose pod is ready.
                format: int32
                type: integer
              numberUnavailable:
                description: Those without an available pod.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              updatedNumberScheduled:
                description: Those whose pod is on the newest revision.
                format: int32
                type: integer
            type: object
        title: DaemonSet
        type: object
    served: true
    storage: false
    subresources:
      status: {}
