# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: containerruntimeconfigs.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: ContainerRuntimeConfig
    plural: containerruntimeconfigs
    shortNames:
    - ctrcfg
    singular: containerruntimeconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[-1:].type
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Settings for the container runtime of some pools.
        properties:
          spec:
            description: What to change in the container runtime of some pools.
            properties:
              containerRuntimeConfig:
                description: The settings. Those of several objects combine.
                properties:
                  defaultRuntime:
                    description: "The OCI runtime: runc or crun."
                    type: string
                  logLevel:
                    description: One of fatal, panic, error, warn, info, debug and trace.
                    type: string
                  logSizeMax:
                    description: "The largest that a container's log may grow: over 8192 bytes, or negative for no limit."
                    nullable: true
                    pattern: >-
                      ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                    x-kubernetes-int-or-string: true
                  overlaySize:
                    description: The most that a container may write to its own file system.
                    nullable: true
                    pattern: >-
                      ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                    x-kubernetes-int-or-string: true
                  pidsLimit:
                    description: "The most processes in a container: 20 or more, or 0 for no limit."
                    format: int64
                    nullable: true
                    type: integer
                type: object
              machineConfigPoolSelector:
                description: The pools to change, by their labels. An absent or empty selector is an error.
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
            required:
            - containerRuntimeConfig
            type: object
          status:
            description: Whether the settings have become MachineConfigs.
            nullable: true
            properties:
              conditions:
                description: The last three outcomes, Success or Failure, with the newest last.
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
              observedGeneration:
                description: The generation that was last judged.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: ContainerRuntimeConfig
        type: object
    served: true
    storage: true
    subresources:
      status: {}
