# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: advancedcronjobs.apps.kruise.io
spec:
  group: apps.kruise.io
  names:
    kind: AdvancedCronJob
    plural: advancedcronjobs
    shortNames:
    - acj
    singular: advancedcronjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .status.type
      name: Type
      type: string
    - jsonPath: .status.lastScheduleTime
      name: LastScheduleTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Jobs or BroadcastJobs on a schedule.
        properties:
          spec:
            description: What to run, and when.
            properties:
              concurrencyPolicy:
                description: "What to do while the last job is at work: `Allow` (the default), `Forbid` or `Replace`."
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedJobsHistoryLimit:
                description: How many failed jobs to keep. By default 1.
                format: int32
                nullable: true
                type: integer
              paused:
                description: Stops new runs.
                nullable: true
                type: boolean
              schedule:
                description: Five cron fields, or a word such as `@daily`.
                type: string
              startingDeadlineSeconds:
                description: How late a run may still start.
                format: int64
                nullable: true
                type: integer
              successfulJobsHistoryLimit:
                description: How many succeeded jobs to keep. By default 3.
                format: int32
                nullable: true
                type: integer
              template:
                description: What to run. It cannot be changed.
                properties:
                  broadcastJobTemplate:
                    description: A BroadcastJob.
                    nullable: true
                    properties:
                      metadata:
                        description: Its labels and annotations.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Its labels.
                            type: object
                        type: object
                      spec:
                        description: Its spec.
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
                    type: object
                  imageListPullJobTemplate:
                    description: An ImageListPullJob. Not yet served.
                    nullable: true
                    properties:
                      metadata:
                        description: Its labels and annotations.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Its labels.
                            type: object
                        type: object
                      spec:
                        description: Its spec.
                        nullable: true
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
                          imagePullPolicy:
                            description: "`Always` or `IfNotPresent`."
                            type: string
                          images:
                            description: Their names.
                            items:
                              type: string
                            type: array
                          parallelism:
                            description: How many nodes pull at once.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          podSelector:
                            description: Pods whose nodes pull.
                            properties:
                              matchExpressions:
                                description: Further requirements, all of which must hold.
                                items:
                                  properties:
                                    key:
                                      description: The label to test.
                                      type: string
                                    operator:
                                      description: In, NotIn, Exists or DoesNotExist.
                                      type: string
                                    values:
                                      description: The values for In and NotIn.
                                      items:
                                        type: string
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that must be present with these values.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          pullPolicy:
                            description: Limits for one pull.
                            nullable: true
                            properties:
                              backoffLimit:
                                description: How often to try again.
                                format: int32
                                nullable: true
                                type: integer
                              timeoutSeconds:
                                description: How long a try may take.
                                format: int32
                                nullable: true
                                type: integer
                            type: object
                          pullSecrets:
                            description: Secrets with the registries' credentials.
                            items:
                              type: string
                            type: array
                          sandboxConfig:
                            description: Passed to the container runtime with each pull.
                            nullable: true
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Its annotations.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Its labels.
                                type: object
                            type: object
                          selector:
                            description: The nodes that pull.
                            nullable: true
                            properties:
                              matchExpressions:
                                description: Further requirements, all of which must hold.
                                items:
                                  properties:
                                    key:
                                      description: The label to test.
                                      type: string
                                    operator:
                                      description: In, NotIn, Exists or DoesNotExist.
                                      type: string
                                    values:
                                      description: The values for In and NotIn.
                                      items:
                                        type: string
                                      type: array
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that must be present with these values.
                                type: object
                              names:
                                description: Their names.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-map-type: atomic
                        required:
                        - completionPolicy
                        - images
                        type: object
                    type: object
                  jobTemplate:
                    description: A Job.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              timeZone:
                description: An IANA name. By default, the controller's zone.
                nullable: true
                type: string
            required:
            - schedule
            - template
            type: object
          status:
            description: What an AdvancedCronJob has started.
            nullable: true
            properties:
              active:
                description: The jobs that have not ended.
                items:
                  properties:
                    apiVersion:
                      description: The object's group and version.
                      type: string
                    fieldPath:
                      description: A part of it.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace.
                      type: string
                    resourceVersion:
                      description: The version that was seen.
                      type: string
                    uid:
                      description: Its UID.
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              lastScheduleTime:
                description: The latest time for which a job was created.
                format: date-time
                type: string
              type:
                description: The kind that it creates.
                type: string
            type: object
        title: AdvancedCronJob
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .status.type
      name: Type
      type: string
    - jsonPath: .status.lastScheduleTime
      name: LastScheduleTime
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Jobs or BroadcastJobs on a schedule.
        properties:
          spec:
            description: What to run, and when.
            properties:
              concurrencyPolicy:
                description: "What to do while the last job is at work: `Allow` (the default), `Forbid` or `Replace`."
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedJobsHistoryLimit:
                description: How many failed jobs to keep. By default 1.
                format: int32
                nullable: true
                type: integer
              paused:
                description: Stops new runs.
                nullable: true
                type: boolean
              schedule:
                description: Five cron fields, or a word such as `@daily`.
                type: string
              startingDeadlineSeconds:
                description: How late a run may still start.
                format: int64
                nullable: true
                type: integer
              successfulJobsHistoryLimit:
                description: How many succeeded jobs to keep. By default 3.
                format: int32
                nullable: true
                type: integer
              template:
                description: What to run. It cannot be changed.
                properties:
                  broadcastJobTemplate:
                    description: A BroadcastJob.
                    nullable: true
                    properties:
                      metadata:
                        description: Its labels and annotations.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Its labels.
                            type: object
                        type: object
                      spec:
                        description: Its spec.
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
                    type: object
                  jobTemplate:
                    description: A Job.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              timeZone:
                description: An IANA name. By default, the controller's zone.
                nullable: true
                type: string
            required:
            - schedule
            - template
            type: object
          status:
            description: What an AdvancedCronJob has started.
            nullable: true
            properties:
              active:
                description: The jobs that have not ended.
                items:
                  properties:
                    apiVersion:
                      description: The object's group and version.
                      type: string
                    fieldPath:
                      description: A part of it.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Its namespace.
                      type: string
                    resourceVersion:
                      description: The version that was seen.
                      type: string
                    uid:
                      description: Its UID.
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              lastScheduleTime:
                description: The latest time for which a job was created.
                format: date-time
                type: string
              type:
                description: The kind that it creates.
                type: string
            type: object
        title: AdvancedCronJob
        type: object
    served: true
    storage: false
    subresources:
      status: {}
