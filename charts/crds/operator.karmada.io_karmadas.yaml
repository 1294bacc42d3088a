# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: karmadas.operator.karmada.io
spec:
  group: operator.karmada.io
  names:
    categories:
    - karmada-io
    kind: Karmada
    plural: karmadas
    singular: karmada
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A Karmada control plane: its API server, etcd, controllers and certificates."
        properties:
          spec:
            default: {}
            description: >-
              What to install, and where. An empty spec gives a small control plane in the
              same cluster.
            properties:
              components:
                description: Settings for each component.
                nullable: true
                properties:
                  etcd:
                    description: Where the data is kept.
                    nullable: true
                    properties:
                      external:
                        description: An etcd that you run.
                        nullable: true
                        properties:
                          endpoints:
                            description: Its client URLs.
                            items:
                              type: string
                            type: array
                          secretRef:
                            description: A Secret named `<prefix>-etcd-cert`, with `ca.crt`, `tls.crt` and `tls.key`.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. By default, the resource's.
                                type: string
                            type: object
                        required:
                        - endpoints
                        - secretRef
                        type: object
                      local:
                        description: An etcd that runs beside the other components. This is the default.
                        nullable: true
                        properties:
                          affinity:
                            description: Affinity, in place of the built-in one.
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations for the workload and its pods.
                            type: object
                          imagePullPolicy:
                            description: When to pull the image. By default `IfNotPresent`.
                            type: string
                          imageRepository:
                            description: The image, without its tag.
                            type: string
                          imageTag:
                            description: The image's tag.
                            type: string
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels for the workload and its pods.
                            type: object
                          peerCertSANs:
                            description: More names and addresses by which its members reach each other.
                            items:
                              type: string
                            type: array
                          podDisruptionBudgetConfig:
                            description: Gives the pods a PodDisruptionBudget.
                            nullable: true
                            properties:
                              maxUnavailable:
                                description: How many pods, or what percentage, may be down.
                                nullable: true
                                x-kubernetes-int-or-string: true
                              minAvailable:
                                description: How many pods, or what percentage, must stay.
                                nullable: true
                                x-kubernetes-int-or-string: true
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of minAvailable and maxUnavailable
                              rule: has(self.minAvailable) != has(self.maxUnavailable)
                          priorityClassName:
                            default: system-node-critical
                            description: The pods' PriorityClass.
                            type: string
                          replicas:
                            description: How many pods to run.
                            format: int32
                            nullable: true
                            type: integer
                          resources:
                            description: Requests and limits, in place of the built-in ones.
                            nullable: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          serverCertSANs:
                            description: More names and addresses by which clients reach it.
                            items:
                              type: string
                            type: array
                          tolerations:
                            description: Tolerations, in place of the built-in ones.
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          volumeData:
                            description: Its volume. By default an emptyDir, which loses all data with the pod.
                            nullable: true
                            properties:
                              emptyDir:
                                description: A folder that ends with the pod.
                                nullable: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              hostPath:
                                description: A folder on the node.
                                nullable: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              volumeClaim:
                                description: A claim for each member.
                                nullable: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                        type: object
                    type: object
                  karmadaAPIServer:
                    description: The API server, which is a kube-apiserver.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      certSANs:
                        description: More names and addresses by which clients reach it.
                        items:
                          type: string
                        type: array
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      extraVolumeMounts:
                        description: More mounts for its container.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      extraVolumes:
                        description: More volumes for its pods.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: Feature gates for this component.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      loadBalancerClass:
                        description: Which implementation serves a LoadBalancer.
                        nullable: true
                        type: string
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      serviceAnnotations:
                        additionalProperties:
                          type: string
                        description: Annotations for its Service.
                        type: object
                      serviceSubnet:
                        description: The range of Service addresses inside the new API. By default `10.96.0.0/12`.
                        nullable: true
                        type: string
                      serviceType:
                        default: ClusterIP
                        description: How it is exposed on the host.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                      sidecarContainers:
                        description: More containers for its pods.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaAggregatedAPIServer:
                    description: Serves member clusters and the proxy to them.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      certSANs:
                        description: More names and addresses for the certificate that it serves.
                        items:
                          type: string
                        type: array
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: Feature gates for this component.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaControllerManager:
                    description: Propagates objects to member clusters.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      controllers:
                        description: "The controllers to run: `*` for the default ones, `name` to add one, `-name` to leave one out."
                        items:
                          type: string
                        type: array
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: Feature gates for this component.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaDescheduler:
                    description: Moves replicas that a member cluster cannot run.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaMetricsAdapter:
                    description: Gathers member clusters' metrics for autoscaling.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaScheduler:
                    description: Chooses member clusters for workloads.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: Feature gates for this component.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaSearch:
                    description: Searches objects across member clusters.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  karmadaWebhook:
                    description: Defaults, validates and converts Karmada's kinds.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                  kubeControllerManager:
                    description: Runs those of Kubernetes' controllers that the new API needs.
                    nullable: true
                    properties:
                      affinity:
                        description: Affinity, in place of the built-in one.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for the workload and its pods.
                        type: object
                      controllers:
                        description: "The controllers to run: `*` for the default ones, `name` to add one, `-name` to leave one out."
                        items:
                          type: string
                        type: array
                      extraArgs:
                        additionalProperties:
                          type: string
                        description: Flags to add or override, named without their dashes.
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: Feature gates for this component.
                        type: object
                      imagePullPolicy:
                        description: When to pull the image. By default `IfNotPresent`.
                        type: string
                      imageRepository:
                        description: The image, without its tag.
                        type: string
                      imageTag:
                        description: The image's tag.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for the workload and its pods.
                        type: object
                      podDisruptionBudgetConfig:
                        description: Gives the pods a PodDisruptionBudget.
                        nullable: true
                        properties:
                          maxUnavailable:
                            description: How many pods, or what percentage, may be down.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          minAvailable:
                            description: How many pods, or what percentage, must stay.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of minAvailable and maxUnavailable
                          rule: has(self.minAvailable) != has(self.maxUnavailable)
                      priorityClassName:
                        default: system-node-critical
                        description: The pods' PriorityClass.
                        type: string
                      replicas:
                        description: How many pods to run.
                        format: int32
                        nullable: true
                        type: integer
                      resources:
                        description: Requests and limits, in place of the built-in ones.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      tolerations:
                        description: Tolerations, in place of the built-in ones.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                type: object
              crdTarball:
                description: >-
                  Where Karmada's CRDs come from. By default, the release of the controller
                  manager's image.
                nullable: true
                properties:
                  crdDownloadPolicy:
                    default: IfNotPresent
                    description: "`Always` downloads it again whenever the spec changes; `IfNotPresent` only when the URL or the release does."
                    enum:
                    - Always
                    - IfNotPresent
                    type: string
                  httpSource:
                    description: Where to download it.
                    nullable: true
                    properties:
                      proxy:
                        description: A proxy to download through.
                        nullable: true
                        properties:
                          proxyURL:
                            description: Its address.
                            type: string
                        required:
                        - proxyURL
                        type: object
                      url:
                        description: An HTTP or HTTPS address.
                        type: string
                    required:
                    - url
                    type: object
                type: object
              customCertificate:
                description: A CA of your own, and how long certificates last.
                nullable: true
                properties:
                  apiServerCACert:
                    description: >-
                      A Secret on the host, with `tls.crt` and `tls.key`, to serve as the control
                      plane's CA.
                    nullable: true
                    properties:
                      name:
                        description: Its name.
                        type: string
                      namespace:
                        description: Its namespace. By default, the resource's.
                        type: string
                    type: object
                  leafCertValidityDays:
                    description: How many days a certificate lasts. By default 365.
                    format: int32
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
              featureGates:
                additionalProperties:
                  type: boolean
                description: >-
                  Karmada's feature gates, for the aggregated API server, controller manager,
                  scheduler and webhook.
                type: object
              hostCluster:
                description: The cluster that runs the pods.
                nullable: true
                properties:
                  apiEndpoint:
                    description: >-
                      The address of a remote host's API server, in place of the one in its
                      kubeconfig.
                    type: string
                  networking:
                    description: The host's network.
                    nullable: true
                    properties:
                      dnsDomain:
                        description: The DNS suffix of its Services. By default `cluster.local`.
                        nullable: true
                        type: string
                    type: object
                  secretRef:
                    description: >-
                      A Secret whose key `kubeconfig` leads to a remote host. Without it, the host is
                      this cluster.
                    nullable: true
                    properties:
                      name:
                        description: Its name.
                        type: string
                      namespace:
                        description: Its namespace. By default, the resource's.
                        type: string
                    type: object
                type: object
              privateRegistry:
                description: A registry to pull the default images from.
                nullable: true
                properties:
                  registry:
                    description: Its host, with a port and a path if it needs them.
                    type: string
                required:
                - registry
                type: object
              suspend:
                description: >-
                  Stops all changes to the control plane, renewals included. The status is still
                  kept.
                nullable: true
                type: boolean
            type: object
          status:
            description: The state of the control plane.
            nullable: true
            properties:
              apiServerService:
                description: The API server's Service on the host.
                nullable: true
                properties:
                  name:
                    description: Its name.
                    type: string
                required:
                - name
                type: object
              conditions:
                description: "`Ready`, one condition for each component, and what else needs attention."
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
              karmadaVersion:
                description: The image tag that the controller manager runs.
                type: string
              kubernetesVersion:
                description: The image tag that the API server runs.
                type: string
              observedGeneration:
                description: The generation of the spec that this describes.
                format: int64
                nullable: true
                type: integer
              secretRef:
                description: >-
                  The Secret with the administrator's kubeconfig. It is set once the control
                  plane has been ready.
                nullable: true
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace. By default, the resource's.
                    type: string
                type: object
            type: object
        title: Karmada
        type: object
    served: true
    storage: true
    subresources:
      status: {}
