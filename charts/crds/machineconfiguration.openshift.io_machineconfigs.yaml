# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machineconfigs.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: MachineConfig
    plural: machineconfigs
    shortNames:
    - mc
    singular: machineconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: >-
        .metadata.annotations.machineconfiguration\.openshift\.io/generated-by-controller-version
      name: GeneratedByController
      type: string
    - jsonPath: .spec.config.ignition.version
      name: IgnitionVersion
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          Part of the configuration of a pool's nodes, or the rendered merge of all such
          parts.
        properties:
          spec:
            default: {}
            description: What a config asks of a node. An empty or absent field asks nothing.
            properties:
              baseOSExtensionsContainerImage:
                description: The container image from which `extensions` are installed.
                type: string
              config:
                description: >-
                  An Ignition document (version 2.1, 2.2 or 3.0 to 3.5) with files, directories,
                  links, units and users.
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              extensions:
                description: Optional OS components to install, such as `usbguard`.
                items:
                  type: string
                type: array
              fips:
                description: >-
                  Whether the node runs in FIPS mode. This cannot change once a pool has been
                  rendered.
                type: boolean
              kernelArguments:
                description: Words to add to the kernel command line. Order and repeats are kept.
                items:
                  type: string
                nullable: true
                type: array
              kernelType:
                description: "The kernel to boot: `default`, `realtime` or `64k-pages`."
                type: string
              osImageURL:
                description: The container image that holds the node's OS.
                type: string
            type: object
        title: MachineConfig
        type: object
    served: true
    storage: true
