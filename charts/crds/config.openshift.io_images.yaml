# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: images.config.openshift.io
spec:
  group: config.openshift.io
  names:
    kind: Image
    plural: images
    singular: image
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Which registries nodes may pull from. Only the object named `cluster` is read.
        properties:
          spec:
            description: Rules for all of the cluster's images.
            properties:
              additionalTrustedCA:
                description: "For OpenShift's registry operator: a ConfigMap of registries' CAs."
                nullable: true
                properties:
                  name:
                    description: Its name.
                    type: string
                type: object
              allowedRegistriesForImport:
                description: "For OpenShift's image streams: where users may import from."
                items:
                  description: A registry.
                  properties:
                    domainName:
                      description: Its host, and perhaps a port.
                      type: string
                    insecure:
                      description: Whether it uses plain HTTP.
                      type: boolean
                  type: object
                type: array
              externalRegistryHostnames:
                description: "For OpenShift's image streams: the public names of its registry."
                items:
                  type: string
                type: array
              registrySources:
                description: What the container runtime may pull from, and how.
                nullable: true
                properties:
                  allowedRegistries:
                    description: The only ones that may be pulled from.
                    items:
                      type: string
                    type: array
                  blockedRegistries:
                    description: Those that may not be pulled from. It excludes `allowedRegistries`.
                    items:
                      type: string
                    type: array
                  containerRuntimeSearchRegistries:
                    description: Where an image that names no registry is looked for.
                    items:
                      type: string
                    type: array
                  insecureRegistries:
                    description: Those that may use plain HTTP, or a certificate that cannot be verified.
                    items:
                      type: string
                    type: array
                type: object
            type: object
          status:
            description: What OpenShift's registry operator reports.
            nullable: true
            properties:
              externalRegistryHostnames:
                description: The public names of its registry.
                items:
                  type: string
                type: array
              internalRegistryHostname:
                description: The name of its registry inside the cluster, which is always allowed.
                type: string
            type: object
        required:
        - spec
        title: Image
        type: object
    served: true
    storage: true
    subresources:
      status: {}
