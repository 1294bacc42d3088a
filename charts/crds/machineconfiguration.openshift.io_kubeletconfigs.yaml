# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubeletconfigs.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: KubeletConfig
    plural: kubeletconfigs
    singular: kubeletconfig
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
        description: Settings for the kubelets of some pools.
        properties:
          spec:
            description: What to change in the kubelets of some pools.
            properties:
              autoSizingReserved:
                description: Has each node work out `systemReserved` from its memory and CPUs.
                nullable: true
                type: boolean
              kubeletConfig:
                description: Fields of a KubeletConfiguration, which are laid over the node's own.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              logLevel:
                description: How much the kubelet logs, from 1 to 10.
                format: int32
                nullable: true
                type: integer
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
              tlsSecurityProfile:
                description: The TLS versions and ciphers of the kubelet's server.
                nullable: true
                properties:
                  custom:
                    description: The settings of type Custom.
                    nullable: true
                    properties:
                      ciphers:
                        description: By their names in OpenSSL.
                        items:
                          type: string
                        type: array
                      minTLSVersion:
                        description: From VersionTLS10 to VersionTLS13.
                        type: string
                    type: object
                  intermediate:
                    description: May accompany type Intermediate.
                    nullable: true
                    type: object
                  modern:
                    description: May accompany type Modern.
                    nullable: true
                    type: object
                  old:
                    description: May accompany type Old.
                    nullable: true
                    type: object
                  type:
                    description: One of Mozilla's three profiles, or Custom. Empty means Intermediate.
                    enum:
                    - Old
                    - Intermediate
                    - Modern
                    - Custom
                    type: string
                type: object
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
        title: KubeletConfig
        type: object
    served: true
    storage: true
    subresources:
      status: {}
