# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imagecontentsourcepolicies.operator.openshift.io
spec:
  group: operator.openshift.io
  names:
    kind: ImageContentSourcePolicy
    plural: imagecontentsourcepolicies
    singular: imagecontentsourcepolicy
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The forerunner of ImageDigestMirrorSet.
        properties:
          spec:
            description: Mirrors for pulls by digest.
            properties:
              repositoryDigestMirrors:
                description: The mirrors of each source.
                items:
                  description: Where else the images of one source can be had.
                  properties:
                    mirrors:
                      description: >-
                        Registries or paths that stand in for the source, in the order in which they
                        are tried.
                      items:
                        type: string
                      type: array
                    source:
                      description: A registry, or a path in one.
                      type: string
                  required:
                  - source
                  type: object
                type: array
            type: object
          status:
            description: A policy reports through Events.
            nullable: true
            type: object
        required:
        - spec
        title: ImageContentSourcePolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
