# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbclusterautoscalers.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbClusterAutoScaler
    plural: tidbclusterautoscalers
    shortNames:
    - ta
    singular: tidbclusterautoscaler
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Adds groups of TiDB servers or TiKV stores to a cluster, as PD or an outside
          service advises.
        properties:
          spec:
            description: The cluster, and how each component is scaled.
            properties:
              cluster:
                description: The cluster that the groups join. Its own replicas never change.
                properties:
                  clusterDomain:
                    description: The DNS domain of the Kubernetes cluster it runs in.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace. This cluster's by default.
                    type: string
                required:
                - name
                type: object
              tidb:
                description: The SQL servers.
                properties:
                  external:
                    description: A service that advises in place of PD.
                    properties:
                      endpoint:
                        description: Where it is asked.
                        properties:
                          host:
                            description: Its name or address.
                            type: string
                          path:
                            description: Its path.
                            type: string
                          port:
                            description: Its port.
                            format: int32
                            type: integer
                          tlsSecret:
                            description: A Secret with ca.crt, tls.crt and tls.key, for mutual TLS.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: By default, that of the object that names it.
                                type: string
                            type: object
                        type: object
                      maxReplicas:
                        description: The most extra members, whatever it says.
                        format: int32
                        type: integer
                    required:
                    - maxReplicas
                    type: object
                  resources:
                    additionalProperties:
                      description: One size of member.
                      properties:
                        count:
                          description: The most members of this size. By default there is no limit.
                          format: int32
                          type: integer
                        cpu:
                          description: Its CPU.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        memory:
                          description: Its memory.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        storage:
                          description: Its volume, which a store needs.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                      type: object
                    description: >-
                      The sizes that PD may choose from, by name. By default, that of the cluster's
                      own members.
                    type: object
                  rules:
                    additionalProperties:
                      description: The band in which the use of a resource should stay.
                      properties:
                        max_threshold:
                          description: Above this share, from 0 to 1, members are added.
                          format: double
                          type: number
                        min_threshold:
                          description: Below this share, members are removed. By default 0.1.
                          format: double
                          type: number
                        resource_types:
                          description: The sizes that may be added. By default all.
                          items:
                            type: string
                          type: array
                      required:
                      - max_threshold
                      type: object
                    description: What PD is to aim for. The only key is cpu.
                    type: object
                  scaleInIntervalSeconds:
                    description: How long after its last change a group may shrink. By default 500.
                    format: int32
                    type: integer
                  scaleOutIntervalSeconds:
                    description: How long after its last change a group may grow. By default 300.
                    format: int32
                    type: integer
                type: object
              tikv:
                description: The stores.
                properties:
                  external:
                    description: A service that advises in place of PD.
                    properties:
                      endpoint:
                        description: Where it is asked.
                        properties:
                          host:
                            description: Its name or address.
                            type: string
                          path:
                            description: Its path.
                            type: string
                          port:
                            description: Its port.
                            format: int32
                            type: integer
                          tlsSecret:
                            description: A Secret with ca.crt, tls.crt and tls.key, for mutual TLS.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: By default, that of the object that names it.
                                type: string
                            type: object
                        type: object
                      maxReplicas:
                        description: The most extra members, whatever it says.
                        format: int32
                        type: integer
                    required:
                    - maxReplicas
                    type: object
                  resources:
                    additionalProperties:
                      description: One size of member.
                      properties:
                        count:
                          description: The most members of this size. By default there is no limit.
                          format: int32
                          type: integer
                        cpu:
                          description: Its CPU.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        memory:
                          description: Its memory.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                        storage:
                          description: Its volume, which a store needs.
                          pattern: >-
                            ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$
                          x-kubernetes-int-or-string: true
                      type: object
                    description: >-
                      The sizes that PD may choose from, by name. By default, that of the cluster's
                      own members.
                    type: object
                  rules:
                    additionalProperties:
                      description: The band in which the use of a resource should stay.
                      properties:
                        max_threshold:
                          description: Above this share, from 0 to 1, members are added.
                          format: double
                          type: number
                        min_threshold:
                          description: Below this share, members are removed. By default 0.1.
                          format: double
                          type: number
                        resource_types:
                          description: The sizes that may be added. By default all.
                          items:
                            type: string
                          type: array
                      required:
                      - max_threshold
                      type: object
                    description: What PD is to aim for. The only key is cpu.
                    type: object
                  scaleInIntervalSeconds:
                    description: How long after its last change a group may shrink. By default 500.
                    format: int32
                    type: integer
                  scaleOutIntervalSeconds:
                    description: How long after its last change a group may grow. By default 300.
                    format: int32
                    type: integer
                type: object
            required:
            - cluster
            type: object
          status:
            description: The groups of each component, by name.
            properties:
              tidb:
                additionalProperties:
                  description: One group.
                  properties:
                    lastAutoScalingTimestamp:
                      description: When it was last scaled.
                      format: date-time
                      type: string
                  type: object
                description: Those of SQL servers.
                type: object
              tikv:
                additionalProperties:
                  description: One group.
                  properties:
                    lastAutoScalingTimestamp:
                      description: When it was last scaled.
                      format: date-time
                      type: string
                  type: object
                description: Those of stores.
                type: object
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
