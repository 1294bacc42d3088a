# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pinnedimagesets.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: PinnedImageSet
    plural: pinnedimagesets
    singular: pinnedimageset
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Images that the nodes of a pool pull ahead of need, and keep.
        properties:
          spec:
            description: >-
              The images of a set. Pools select a set by its labels, as they do a
              MachineConfig.
            properties:
              pinnedImages:
                description: The images.
                items:
                  description: An image that cannot change.
                  properties:
                    name:
                      description: As `host[:port]/path@sha256:<digest>`.
                      maxLength: 447
                      pattern: ^[a-zA-Z0-9.-]+(:[0-9]+)?/[a-zA-Z0-9_./-]+@sha256:[a-f0-9]{64}$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 500
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - pinnedImages
            type: object
        required:
        - spec
        title: PinnedImageSet
        type: object
    served: true
    storage: true
