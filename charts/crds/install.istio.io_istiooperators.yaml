# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: istiooperators.install.istio.io
spec:
  group: install.istio.io
  names:
    kind: IstioOperator
    plural: istiooperators
    shortNames:
    - iop
    - io
    singular: istiooperator
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.revision
      name: Revision
      type: string
    - jsonPath: .status.status
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "An installation of Istio: its control plane, gateways and node agents."
        properties:
          spec:
            description: >-
              What to install, laid over a profile. The controller checks it, and names any
              fault in the status.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: How the installation and each of its components stand.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        title: IstioOperator
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
