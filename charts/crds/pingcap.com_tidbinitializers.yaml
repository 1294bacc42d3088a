# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tidbinitializers.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: TidbInitializer
    plural: tidbinitializers
    shortNames:
    - ti
    singular: tidbinitializer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Sets the passwords of a new TiDB cluster and runs its first SQL, once.
        properties:
          spec:
            description: What is to be done, and the pod that does it.
            properties:
              cluster:
                description: The cluster, which must be in the same namespace.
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
              image:
                description: "Has no effect: the Job runs the controller's own image."
                type: string
              imagePullPolicy:
                description: When the image is pulled.
                type: string
              imagePullSecrets:
                description: Credentials for pulling images.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              initSql:
                description: Statements to run as root.
                type: string
              initSqlConfigMap:
                description: A ConfigMap with such statements under the key init-sql. It wins over initSql.
                type: string
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that a node must have.
                type: object
              passwordSecret:
                description: >-
                  A Secret with a key for each user, root included. The first line of a value is
                  the password.
                type: string
              permitHost:
                description: The hosts from which these users may log in. By default %, which is any.
                type: string
              podSecurityContext:
                description: Security settings of each pod.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resources:
                description: The resources of the container.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              serviceAccountName:
                description: The account of the pod, whose token is not mounted.
                type: string
              timezone:
                description: The time zone of the container.
                type: string
              tlsClientSecretName:
                description: The client certificate, in place of <cluster>-tidb-client-secret.
                type: string
              tolerations:
                description: Taints that the pods put up with.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            required:
            - cluster
            type: object
          status:
            description: The status of the Job, and what it amounts to.
            properties:
              active:
                description: Pods that are pending or running.
                format: int32
                type: integer
              completedIndexes:
                description: Only an indexed Job has these.
                type: string
              completionTime:
                description: When it succeeded.
                format: date-time
                type: string
              conditions:
                description: The Job's conditions.
                items:
                  description: A condition of the Job.
                  properties:
                    lastProbeTime:
                      description: When it was last checked.
                      format: date-time
                      type: string
                    lastTransitionTime:
                      description: When it last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, in a word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: Such as Complete or Failed.
                      type: string
                  type: object
                type: array
              failed:
                description: Pods that failed.
                format: int32
                type: integer
              failedIndexes:
                description: Only an indexed Job has these.
                type: string
              phase:
                description: One of Pending, Running, Completed and Failed.
                type: string
              ready:
                description: Pods that are ready.
                format: int32
                type: integer
              startTime:
                description: When it began.
                format: date-time
                type: string
              succeeded:
                description: Pods that ended well.
                format: int32
                type: integer
              terminating:
                description: Pods that are stopping.
                format: int32
                type: integer
              uncountedTerminatedPods:
                description: Pods that have ended and are not in the counts yet.
                properties:
                  failed:
                    description: Those that failed.
                    items:
                      type: string
                    type: array
                  succeeded:
                    description: Those that ended well.
                    items:
                      type: string
                    type: array
                type: object
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
