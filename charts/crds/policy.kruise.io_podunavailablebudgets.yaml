# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podunavailablebudgets.policy.kruise.io
spec:
  group: policy.kruise.io
  names:
    kind: PodUnavailableBudget
    plural: podunavailablebudgets
    shortNames:
    - pub
    singular: podunavailablebudget
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.unavailableAllowed
      name: Allowed
      type: integer
    - jsonPath: .status.currentAvailable
      name: Current
      type: integer
    - jsonPath: .status.desiredAvailable
      name: Desired
      type: integer
    - jsonPath: .status.totalReplicas
      name: Total
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Refuses deletions, evictions and updates that would leave too few pods
          available.
        properties:
          spec:
            description: The pods to protect, and how many of them must stay.
            properties:
              maxUnavailable:
                description: >-
                  How many pods, or what percentage, may be unavailable. Give this or
                  `minAvailable`.
                nullable: true
                x-kubernetes-int-or-string: true
              minAvailable:
                description: How many pods, or what percentage, must stay available.
                nullable: true
                x-kubernetes-int-or-string: true
              selector:
                description: The pods, by label. Give this or `targetRef`.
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
              targetRef:
                description: The workload that owns the pods.
                nullable: true
                properties:
                  apiVersion:
                    description: Its group and version.
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  name:
                    description: Its name.
                    type: string
                type: object
            type: object
          status:
            description: How much of a budget is left.
            nullable: true
            properties:
              currentAvailable:
                description: Pods that are available.
                format: int32
                type: integer
              desiredAvailable:
                description: Pods that must stay available.
                format: int32
                type: integer
              disruptedPods:
                additionalProperties:
                  format: date-time
                  type: string
                description: Pods whose deletion or eviction was allowed, and when, until it is seen.
                type: object
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              totalReplicas:
                description: Pods that should exist.
                format: int32
                type: integer
              unavailableAllowed:
                description: How many more pods may be disrupted.
                format: int32
                type: integer
              unavailablePods:
                additionalProperties:
                  format: date-time
                  type: string
                description: Pods whose update was allowed, and when, until it is seen.
                type: object
            type: object
        title: PodUnavailableBudget
        type: object
    served: true
    storage: true
    subresources:
      status: {}
