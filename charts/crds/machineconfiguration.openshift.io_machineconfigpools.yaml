# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machineconfigpools.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: MachineConfigPool
    plural: machineconfigpools
    shortNames:
    - mcp
    singular: machineconfigpool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.configuration.name
      name: Config
      type: string
    - jsonPath: .status.conditions[?(@.type=="Updated")].status
      name: Updated
      type: string
    - jsonPath: .status.conditions[?(@.type=="Updating")].status
      name: Updating
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].status
      name: Degraded
      type: string
    - jsonPath: .status.machineCount
      name: MachineCount
      type: number
    - jsonPath: .status.readyMachineCount
      name: ReadyMachineCount
      type: number
    - jsonPath: .status.updatedMachineCount
      name: UpdatedMachineCount
      type: number
    - jsonPath: .status.degradedMachineCount
      name: DegradedMachineCount
      type: number
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          A set of nodes that share one configuration and receive changes to it a few at
          a time.
        properties:
          spec:
            description: Which nodes and configs belong to a pool, and how fast a change spreads.
            properties:
              configuration:
                description: >-
                  The rendered config that the nodes are moving to. The render controller writes
                  this.
                nullable: true
                properties:
                  apiVersion:
                    description: The API version of the config.
                    nullable: true
                    type: string
                  fieldPath:
                    description: Not used.
                    nullable: true
                    type: string
                  kind:
                    description: The kind of the config.
                    nullable: true
                    type: string
                  name:
                    description: The name of the rendered MachineConfig.
                    type: string
                  namespace:
                    description: "Not used: configs have no namespace."
                    nullable: true
                    type: string
                  resourceVersion:
                    description: Not used.
                    nullable: true
                    type: string
                  source:
                    description: The configs that went into it, in merge order.
                    items:
                      description: One input of a rendered config.
                      properties:
                        apiVersion:
                          description: The API version of the config.
                          nullable: true
                          type: string
                        fieldPath:
                          description: Not used.
                          nullable: true
                          type: string
                        kind:
                          description: The kind of the config.
                          nullable: true
                          type: string
                        name:
                          description: The name of the MachineConfig.
                          type: string
                        namespace:
                          description: "Not used: configs have no namespace."
                          nullable: true
                          type: string
                        resourceVersion:
                          description: Not used.
                          nullable: true
                          type: string
                        uid:
                          description: Not used.
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  uid:
                    description: Not used.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              machineConfigSelector:
                description: The MachineConfigs to merge. An absent or empty selector selects none.
                nullable: true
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
              maxUnavailable:
                description: "How many nodes may be out of service at once: a number, or a percentage rounded down. At least 1, the default."
                nullable: true
                x-kubernetes-int-or-string: true
              nodeSelector:
                description: The nodes of the pool. An absent or empty selector selects none.
                nullable: true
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
              paused:
                description: >-
                  Starts no further node while true. Nodes under way finish, and configs are
                  still merged.
                type: boolean
              pinnedImageSets:
                description: The PinnedImageSets that apply to the pool. A controller writes this.
                items:
                  description: Names a PinnedImageSet.
                  properties:
                    name:
                      description: The name of the set.
                      maxLength: 253
                      minLength: 1
                      pattern: >-
                        ^[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(\.[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?)*$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
          status:
            description: How far a pool's nodes have come.
            nullable: true
            properties:
              certExpirys:
                description: When the certificates that the nodes rely on expire.
                items:
                  description: The end of one certificate's validity.
                  properties:
                    bundle:
                      description: The bundle that holds the certificate.
                      type: string
                    expiry:
                      description: When it expires.
                      format: date-time
                      nullable: true
                      type: string
                    subject:
                      description: The subject of the certificate.
                      type: string
                  required:
                  - bundle
                  - subject
                  type: object
                type: array
              conditions:
                description: Updated, Updating, RenderDegraded, NodeDegraded and Degraded, among others.
                items:
                  description: One aspect of a pool's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, in brief.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  type: object
                type: array
              configuration:
                description: The last rendered config that every node reached.
                nullable: true
                properties:
                  apiVersion:
                    description: The API version of the config.
                    nullable: true
                    type: string
                  fieldPath:
                    description: Not used.
                    nullable: true
                    type: string
                  kind:
                    description: The kind of the config.
                    nullable: true
                    type: string
                  name:
                    description: The name of the rendered MachineConfig.
                    type: string
                  namespace:
                    description: "Not used: configs have no namespace."
                    nullable: true
                    type: string
                  resourceVersion:
                    description: Not used.
                    nullable: true
                    type: string
                  source:
                    description: The configs that went into it, in merge order.
                    items:
                      description: One input of a rendered config.
                      properties:
                        apiVersion:
                          description: The API version of the config.
                          nullable: true
                          type: string
                        fieldPath:
                          description: Not used.
                          nullable: true
                          type: string
                        kind:
                          description: The kind of the config.
                          nullable: true
                          type: string
                        name:
                          description: The name of the MachineConfig.
                          type: string
                        namespace:
                          description: "Not used: configs have no namespace."
                          nullable: true
                          type: string
                        resourceVersion:
                          description: Not used.
                          nullable: true
                          type: string
                        uid:
                          description: Not used.
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  uid:
                    description: Not used.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              degradedMachineCount:
                description: Nodes that report a failure.
                format: int32
                nullable: true
                type: integer
              machineCount:
                description: Nodes in the pool.
                format: int32
                nullable: true
                type: integer
              observedGeneration:
                description: The generation of the pool that this status describes.
                format: int64
                nullable: true
                type: integer
              poolSynchronizersStatus:
                description: Progress of work on the nodes other than a rollout.
                items:
                  description: Node counts for one kind of work other than a rollout.
                  properties:
                    availableMachineCount:
                      description: Nodes that are in service.
                      format: int64
                      minimum: 0.0
                      type: integer
                    machineCount:
                      description: Nodes that the work applies to.
                      format: int64
                      minimum: 0.0
                      type: integer
                    observedGeneration:
                      description: The generation of the pool that the counts describe.
                      format: int64
                      minimum: 0.0
                      nullable: true
                      type: integer
                      x-kubernetes-validations:
                      - message: may only grow, or be reset to 0
                        rule: self == 0 || self >= oldSelf
                    poolSynchronizerType:
                      description: The kind of work.
                      enum:
                      - PinnedImageSets
                      maxLength: 256
                      type: string
                    readyMachineCount:
                      description: Nodes that have done it and are ready.
                      format: int64
                      minimum: 0.0
                      type: integer
                    unavailableMachineCount:
                      description: Nodes that are out of service.
                      format: int64
                      minimum: 0.0
                      type: integer
                    updatedMachineCount:
                      description: Nodes that have done it.
                      format: int64
                      minimum: 0.0
                      type: integer
                  required:
                  - availableMachineCount
                  - machineCount
                  - poolSynchronizerType
                  - readyMachineCount
                  - unavailableMachineCount
                  - updatedMachineCount
                  type: object
                  x-kubernetes-validations:
                  - message: updatedMachineCount cannot exceed machineCount
                    rule: self.updatedMachineCount <= self.machineCount
                  - message: readyMachineCount cannot exceed machineCount
                    rule: self.readyMachineCount <= self.machineCount
                  - message: availableMachineCount cannot exceed machineCount
                    rule: self.availableMachineCount <= self.machineCount
                  - message: unavailableMachineCount cannot exceed machineCount
                    rule: self.unavailableMachineCount <= self.machineCount
                  - message: readyMachineCount cannot exceed availableMachineCount
                    rule: self.readyMachineCount <= self.availableMachineCount
                type: array
                x-kubernetes-list-map-keys:
                - poolSynchronizerType
                x-kubernetes-list-type: map
              readyMachineCount:
                description: Updated nodes that are also ready and schedulable.
                format: int32
                nullable: true
                type: integer
              unavailableMachineCount:
                description: Nodes that are being changed, are cordoned or are not ready.
                format: int32
                nullable: true
                type: integer
              updatedMachineCount:
                description: Nodes that have finished moving to the target.
                format: int32
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: MachineConfigPool
        type: object
    served: true
    storage: true
    subresources:
      status: {}
