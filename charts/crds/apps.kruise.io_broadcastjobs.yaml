# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: broadcastjobs.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: BroadcastJob
    plural: broadcastjobs
    shortNames:
    - bcj
    singular: broadcastjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.desired
      name: Desired
      type: integer
    - jsonPath: .status.active
      name: Active
      type: integer
    - jsonPath: .status.succeeded
      name: Succeeded
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pod that runs once on each node.
        properties:
          spec:
            description: The pod to run, and when to stop.
            properties:
              completionPolicy:
                description: When the job ends.
                properties:
                  activeDeadlineSeconds:
                    description: Fails the job this long after its start. Only with `Always`.
                    format: int64
                    nullable: true
                    type: integer
                  ttlSecondsAfterFinished:
                    description: Deletes the job this long after its end. Only with `Always`.
                    format: int32
                    nullable: true
                    type: integer
                  type:
                    description: "`Always` (the default) ends it once every node is done; `Never` keeps serving new nodes."
                    type: string
                type: object
              failurePolicy:
                description: What a failed pod means.
                properties:
                  restartLimit:
                    description: A pod with more restarts than this has failed.
                    format: int32
                    type: integer
                  type:
                    description: "`FailFast` (the default), `Continue` or `Pause`."
                    type: string
                type: object
              parallelism:
                description: >-
                  How many pods, or what percentage of the nodes, may run at once. By default,
                  all.
                nullable: true
                x-kubernetes-int-or-string: true
              paused:
                description: Stops the creation of pods.
                type: boolean
              template:
                description: The pod to run. Its restart policy must be `Never` or `OnFailure`.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - template
            type: object
          status:
            description: How far a BroadcastJob has come.
            nullable: true
            properties:
              active:
                description: Pods that are at work.
                format: int32
                type: integer
              completionTime:
                description: When it ended.
                format: date-time
                type: string
              conditions:
                description: "`Complete` or `Failed`."
                items:
                  description: How a job ended.
                  properties:
                    lastProbeTime:
                      description: When it was last checked.
                      format: date-time
                      type: string
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              desired:
                description: Nodes that fit the pod.
                format: int32
                type: integer
              failed:
                description: Pods that have failed.
                format: int32
                type: integer
              phase:
                description: "`running`, `paused`, `completed` or `failed`."
                type: string
              startTime:
                description: When it started.
                format: date-time
                type: string
              succeeded:
                description: Pods that have succeeded.
                format: int32
                type: integer
            type: object
        title: BroadcastJob
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.desired
      name: Desired
      type: integer
    - jsonPath: .status.active
      name: Active
      type: integer
    - jsonPath: .status.succeeded
      name: Succeeded
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A pod that runs once on each node.
        properties:
          spec:
            description: The pod to run, and when to stop.
            properties:
              completionPolicy:
                description: When the job ends.
                properties:
                  activeDeadlineSeconds:
                    description: Fails the job this long after its start. Only with `Always`.
                    format: int64
                    nullable: true
                    type: integer
                  ttlSecondsAfterFinished:
                    description: Deletes the job this long after its end. Only with `Always`.
                    format: int32
                    nullable: true
                    type: integer
                  type:
                    description: "`Always` (the default) ends it once every node is done; `Never` keeps serving new nodes."
                    type: string
                type: object
              failurePolicy:
                description: What a failed pod means.
                properties:
                  restartLimit:
                    description: A pod with more restarts than this has failed.
                    format: int32
                    type: integer
                  type:
                    description: "`FailFast` (the default), `Continue` or `Pause`."
                    type: string
                type: object
              parallelism:
                description: >-
                  How many pods, or what percentage of the nodes, may run at once. By default,
                  all.
                nullable: true
                x-kubernetes-int-or-string: true
              paused:
                description: Stops the creation of pods.
                type: boolean
              template:
                description: The pod to run. Its restart policy must be `Never` or `OnFailure`.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - template
            type: object
          status:
            description: How far a BroadcastJob has come.
            nullable: true
            properties:
              active:
                description: Pods that are at work.
                format: int32
                type: integer
              completionTime:
                description: When it ended.
                format: date-time
                type: string
              conditions:
                description: "`Complete` or `Failed`."
                items:
                  description: How a job ended.
                  properties:
                    lastProbeTime:
                      description: When it was last checked.
                      format: date-time
                      type: string
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              desired:
                description: Nodes that fit the pod.
                format: int32
                type: integer
              failed:
                description: Pods that have failed.
                format: int32
                type: integer
              phase:
                description: "`running`, `paused`, `completed` or `failed`."
                type: string
              startTime:
                description: When it started.
                format: date-time
                type: string
              succeeded:
                description: Pods that have succeeded.
                format: int32
                type: integer
            type: object
        title: BroadcastJob
        type: object
    served: true
    storage: false
    subresources:
      status: {}
