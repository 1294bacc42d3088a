# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imagedigestmirrorsets.config.openshift.io
spec:
  group: config.openshift.io
  names:
    kind: ImageDigestMirrorSet
    plural: imagedigestmirrorsets
    shortNames:
    - idms
    singular: imagedigestmirrorset
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Mirrors from which nodes pull images that are named by digest.
        properties:
          spec:
            description: Mirrors for pulls by digest.
            properties:
              imageDigestMirrors:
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
        title: ImageDigestMirrorSet
        type: object
    served: true
    storage: true
    subresources:
      status: {}
