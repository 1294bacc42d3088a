# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imagetagmirrorsets.config.openshift.io
spec:
  group: config.openshift.io
  names:
    kind: ImageTagMirrorSet
    plural: imagetagmirrorsets
    shortNames:
    - itms
    singular: imagetagmirrorset
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Mirrors from which nodes pull images that are named by tag.
        properties:
          spec:
            description: Mirrors for pulls by tag, which trust a mirror to say what a tag means.
            properties:
              imageTagMirrors:
                description: The mirrors of each source.
                items:
                  description: Where else the images of one source can be had.
                  properties:
                    mirrorSourcePolicy:
                      description: Whether the source is asked when no mirror has an image. By default it is.
                      enum:
                      - NeverContactSource
                      - AllowContactingSource
                      type: string
                    mirrors:
                      description: >-
                        Registries or paths that stand in for the source, in the order in which they
                        are tried.
                      items:
                        type: string
                      type: array
                    source:
                      description: A registry, a path in one, or `*.domain`.
                      type: string
                  required:
                  - source
                  type: object
                type: array
            type: object
          status:
            description: A mirror set reports through Events.
            nullable: true
            type: object
        required:
        - spec
        title: ImageTagMirrorSet
        type: object
    served: true
    storage: true
    subresources:
      status: {}
