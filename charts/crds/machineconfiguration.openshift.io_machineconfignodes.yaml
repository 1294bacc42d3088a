# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machineconfignodes.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: MachineConfigNode
    plural: machineconfignodes
    singular: machineconfignode
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pool.name
      name: PoolName
      type: string
    - jsonPath: .spec.configVersion.desired
      name: DesiredConfig
      type: string
    - jsonPath: .status.configVersion.current
      name: CurrentConfig
      type: string
    - jsonPath: .status.conditions[?(@.type=="Updated")].status
      name: Updated
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A report on one node's update and its pinned images. Editing it changes nothing.
        properties:
          spec:
            description: Which node it reports on, and where that is going.
            properties:
              configVersion:
                description: The rendered config that the node should have.
                properties:
                  desired:
                    description: A rendered config.
                    type: string
                type: object
              node:
                description: The node, which has the same name.
                properties:
                  name:
                    description: Its name.
                    type: string
                type: object
              pool:
                description: The node's pool.
                properties:
                  name:
                    description: Its name.
                    type: string
                type: object
            required:
            - configVersion
            - node
            - pool
            type: object
          status:
            description: How far a node has come.
            nullable: true
            properties:
              conditions:
                description: >-
                  Updated, NodeDegraded, one for each step of an update, and two for pinned
                  images.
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
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              configVersion:
                description: The configs that the node is moving between.
                nullable: true
                properties:
                  current:
                    description: The one in effect.
                    type: string
                  desired:
                    description: The one to reach.
                    type: string
                type: object
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
              pinnedImageSets:
                description: Each set that the node is to have.
                items:
                  description: How far a node is with one PinnedImageSet.
                  properties:
                    currentGeneration:
                      description: The last generation whose images were all pinned.
                      format: int32
                      nullable: true
                      type: integer
                    desiredGeneration:
                      description: The generation to have.
                      format: int32
                      nullable: true
                      type: integer
                    lastFailedGeneration:
                      description: The generation that is failing.
                      format: int32
                      nullable: true
                      type: integer
                    lastFailedGenerationError:
                      description: Why it is.
                      type: string
                    name:
                      description: The set.
                      type: string
                  type: object
                type: array
            type: object
        required:
        - spec
        title: MachineConfigNode
        type: object
    served: true
    storage: true
    subresources:
      status: {}
