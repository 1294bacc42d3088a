# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: restores.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: Restore
    plural: restores
    shortNames:
    - rt
    singular: restore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .status.timeStarted
      name: Started
      priority: 1
      type: date
    - jsonPath: .status.timeCompleted
      name: Completed
      priority: 1
      type: date
    - jsonPath: .status.timeTaken
      name: TimeTaken
      type: string
    - jsonPath: .status.commitTs
      name: CommitTS
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Loads a backup into a TiDB cluster, once.
        properties:
          spec:
            description: What to restore, from where and into which cluster.
            properties:
              additionalVolumeMounts:
                description: More mounts for the main container.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              additionalVolumes:
                description: More volumes for the pod.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              affinity:
                description: The pod's affinity.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              automountServiceAccountToken:
                description: With false, the token is mounted through a projected volume instead.
                type: boolean
              azblob:
                description: Azure Blob Storage.
                properties:
                  accessTier:
                    description: The access tier of new blobs.
                    type: string
                  container:
                    description: The container.
                    type: string
                  path:
                    description: "For a restore without br: the archive, as `container/key`."
                    type: string
                  prefix:
                    description: The folder within the container.
                    type: string
                  sasToken:
                    description: A shared access signature, in place of the Secret's credentials.
                    type: string
                  secretName:
                    description: >-
                      A Secret with `AZURE_STORAGE_KEY`, or with `AZURE_CLIENT_ID`,
                      `AZURE_CLIENT_SECRET` and `AZURE_TENANT_ID`.
                    type: string
                  storageAccount:
                    description: The account, unless the Secret names it under `AZURE_STORAGE_ACCOUNT`.
                    type: string
                type: object
              backoffLimit:
                default: 0
                description: How often br is run again after a failure.
                format: int32
                type: integer
              backupType:
                description: "How much br takes: full, db or table."
                type: string
              br:
                description: >-
                  The cluster, and br's settings. Without it, a Backup uses dumpling and a
                  Restore lightning.
                properties:
                  checkRequirements:
                    description: Whether br checks the servers' versions first.
                    type: boolean
                  checksum:
                    description: Whether br verifies checksums afterwards.
                    type: boolean
                  cluster:
                    description: The TidbCluster.
                    type: string
                  clusterNamespace:
                    description: Its namespace, if that is another.
                    type: string
                  concurrency:
                    description: How many threads each TiKV gives to the work.
                    format: int32
                    type: integer
                  db:
                    description: The database, for the types db and table.
                    type: string
                  logLevel:
                    description: How much br logs.
                    type: string
                  onLine:
                    description: Restores into a cluster that is in use.
                    type: boolean
                  options:
                    description: More arguments, passed on as they are.
                    items:
                      type: string
                    type: array
                  rateLimit:
                    description: The most that each TiKV transfers, in MiB a second.
                    format: int64
                    type: integer
                  sendCredToTikv:
                    description: Whether br passes the storage's credentials on to TiKV.
                    type: boolean
                  statusAddr:
                    description: Where br serves its status.
                    type: string
                  table:
                    description: The table, for the type table.
                    type: string
                  timeAgo:
                    description: Backs up the data as it was this long ago.
                    type: string
                required:
                - cluster
                type: object
              env:
                description: More environment variables. They replace built-in ones of the same name.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              federalVolumeRestorePhase:
                description: For volume snapshots only.
                type: string
              gcs:
                description: Google Cloud Storage.
                properties:
                  bucket:
                    description: The bucket.
                    type: string
                  bucketAcl:
                    description: The predefined ACL of a new bucket. Windlass creates none.
                    type: string
                  location:
                    description: The bucket's location.
                    type: string
                  objectAcl:
                    description: The predefined ACL of new objects.
                    type: string
                  path:
                    description: "For a restore without br: the archive, as `bucket/key`."
                    type: string
                  prefix:
                    description: The folder within the bucket.
                    type: string
                  projectId:
                    description: The project that owns the bucket.
                    type: string
                  secretName:
                    description: >-
                      A Secret with a service account's key under `credentials`. Without one, the
                      pod's own credentials are used.
                    type: string
                  storageClass:
                    description: The storage class of new objects.
                    type: string
                required:
                - projectId
                type: object
              imagePullSecrets:
                description: Credentials for the image registry.
                items:
                  properties:
                    name:
                      description: The name of an object in the same namespace.
                      type: string
                  type: object
                type: array
              local:
                description: A volume, which every TiKV must mount at the same path.
                properties:
                  prefix:
                    description: The folder below the mount.
                    type: string
                  volume:
                    description: The volume.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  volumeMount:
                    description: Where the Job mounts it.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - volume
                - volumeMount
                type: object
              logRestoreStartTs:
                description: Where in the log to start, for a cluster that has the snapshot already.
                type: string
              pitrFullBackupStorageProvider:
                description: The snapshot on which the log is replayed.
                properties:
                  azblob:
                    description: Azure Blob Storage.
                    properties:
                      accessTier:
                        description: The access tier of new blobs.
                        type: string
                      container:
                        description: The container.
                        type: string
                      path:
                        description: "For a restore without br: the archive, as `container/key`."
                        type: string
                      prefix:
                        description: The folder within the container.
                        type: string
                      sasToken:
                        description: A shared access signature, in place of the Secret's credentials.
                        type: string
                      secretName:
                        description: >-
                          A Secret with `AZURE_STORAGE_KEY`, or with `AZURE_CLIENT_ID`,
                          `AZURE_CLIENT_SECRET` and `AZURE_TENANT_ID`.
                        type: string
                      storageAccount:
                        description: The account, unless the Secret names it under `AZURE_STORAGE_ACCOUNT`.
                        type: string
                    type: object
                  gcs:
                    description: Google Cloud Storage.
                    properties:
                      bucket:
                        description: The bucket.
                        type: string
                      bucketAcl:
                        description: The predefined ACL of a new bucket. Windlass creates none.
                        type: string
                      location:
                        description: The bucket's location.
                        type: string
                      objectAcl:
                        description: The predefined ACL of new objects.
                        type: string
                      path:
                        description: "For a restore without br: the archive, as `bucket/key`."
                        type: string
                      prefix:
                        description: The folder within the bucket.
                        type: string
                      projectId:
                        description: The project that owns the bucket.
                        type: string
                      secretName:
                        description: >-
                          A Secret with a service account's key under `credentials`. Without one, the
                          pod's own credentials are used.
                        type: string
                      storageClass:
                        description: The storage class of new objects.
                        type: string
                    required:
                    - projectId
                    type: object
                  local:
                    description: A volume, which every TiKV must mount at the same path.
                    properties:
                      prefix:
                        description: The folder below the mount.
                        type: string
                      volume:
                        description: The volume.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      volumeMount:
                        description: Where the Job mounts it.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - volume
                    - volumeMount
                    type: object
                  s3:
                    description: Amazon S3, or a server that speaks its protocol.
                    properties:
                      acl:
                        description: The canned ACL of new objects.
                        type: string
                      bucket:
                        description: The bucket.
                        type: string
                      endpoint:
                        description: The URL of a service other than Amazon's.
                        type: string
                      forcePathStyle:
                        description: Whether the bucket is named in the path and not in the host.
                        type: boolean
                      options:
                        description: Flags for rclone, which Windlass does not use.
                        items:
                          type: string
                        type: array
                      path:
                        description: "For a restore without br: the archive, as `bucket/key`."
                        type: string
                      prefix:
                        description: The folder within the bucket.
                        type: string
                      provider:
                        description: Who runs the service, such as aws, ceph, minio or alibaba.
                        type: string
                      region:
                        description: The bucket's region.
                        type: string
                      secretName:
                        description: >-
                          A Secret with `access_key` and `secret_key`. Without one, the pod's own
                          credentials are used.
                        type: string
                      sse:
                        description: The kind of server-side encryption.
                        type: string
                      storageClass:
                        description: The storage class of new objects.
                        type: string
                    required:
                    - provider
                    type: object
                type: object
              pitrRestoredTs:
                description: "The point in time: a TSO or a date and time. The end of the log if left out."
                type: string
              podSecurityContext:
                description: The pod's security context.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              priorityClassName:
                description: The pod's PriorityClass.
                type: string
              prune:
                description: With afterFailed, br removes what a failed restore left.
                enum:
                - afterFailed
                type: string
              resources:
                description: The containers' requests and limits.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              restoreMode:
                default: snapshot
                description: >-
                  snapshot, or pitr for a point in time. Windlass does not restore volume
                  snapshots.
                type: string
              s3:
                description: Amazon S3, or a server that speaks its protocol.
                properties:
                  acl:
                    description: The canned ACL of new objects.
                    type: string
                  bucket:
                    description: The bucket.
                    type: string
                  endpoint:
                    description: The URL of a service other than Amazon's.
                    type: string
                  forcePathStyle:
                    description: Whether the bucket is named in the path and not in the host.
                    type: boolean
                  options:
                    description: Flags for rclone, which Windlass does not use.
                    items:
                      type: string
                    type: array
                  path:
                    description: "For a restore without br: the archive, as `bucket/key`."
                    type: string
                  prefix:
                    description: The folder within the bucket.
                    type: string
                  provider:
                    description: Who runs the service, such as aws, ceph, minio or alibaba.
                    type: string
                  region:
                    description: The bucket's region.
                    type: string
                  secretName:
                    description: >-
                      A Secret with `access_key` and `secret_key`. Without one, the pod's own
                      credentials are used.
                    type: string
                  sse:
                    description: The kind of server-side encryption.
                    type: string
                  storageClass:
                    description: The storage class of new objects.
                    type: string
                required:
                - provider
                type: object
              serviceAccount:
                description: The pod's ServiceAccount, in place of `tidb-backup-manager`.
                type: string
              storageClassName:
                description: The StorageClass of that volume.
                type: string
              storageSize:
                description: The size of the volume for a dump's files.
                type: string
              tableFilter:
                description: Patterns of the tables to take.
                items:
                  type: string
                type: array
              tikvGCLifeTime:
                description: "With a SQL connection: how long TiKV keeps old versions while the Job runs. 72h if left out."
                type: string
              to:
                description: "The SQL connection: lightning's target, and the way to raise TiKV's GC lifetime."
                properties:
                  host:
                    description: The server.
                    type: string
                  port:
                    description: Its port. 4000 if left out.
                    format: int32
                    type: integer
                  secretName:
                    description: A Secret with the account's password under `password`.
                    type: string
                  tlsClientSecretName:
                    description: A Secret with a client certificate.
                    type: string
                  user:
                    description: The account. root if left out.
                    type: string
                required:
                - host
                - secretName
                type: object
              tolerateSingleTiKVOutage:
                default: false
                description: For volume snapshots only.
                type: boolean
              tolerations:
                description: The pod's tolerations.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              toolImage:
                description: >-
                  The image that holds br, dumpling or lightning. With br, one without a tag gets
                  TiKV's.
                type: string
              useKMS:
                description: The SQL password in the Secret is encrypted with AWS KMS.
                type: boolean
              volumeAZ:
                description: For volume snapshots only.
                type: string
              volumeAttributesClassName:
                description: The VolumeAttributesClass of that volume.
                type: string
              warmup:
                description: For volume snapshots only.
                type: string
              warmupImage:
                description: For volume snapshots only.
                type: string
              warmupStrategy:
                default: hybrid
                description: For volume snapshots only.
                type: string
            type: object
          status:
            description: How far a Backup or a Restore has come.
            properties:
              brOperations:
                description: The runs of br that named themselves in their log.
                items:
                  description: One run of br.
                  properties:
                    command:
                      description: What it did.
                      type: string
                    observedAt:
                      description: When it was noticed.
                      format: date-time
                      type: string
                    operationID:
                      description: The ID under which the cluster knows it.
                      type: string
                    startedAt:
                      description: When it began.
                      format: date-time
                      type: string
                  type: object
                type: array
              commitTs:
                description: The TSO of the data. For a log backup, where it starts.
                type: string
              conditions:
                description: The stages reached. Earlier ones stay true.
                items:
                  description: A stage that has been reached.
                  properties:
                    command:
                      description: The log command that it is about.
                      type: string
                    lastTransitionTime:
                      description: When it was reached.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: The stage.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              phase:
                description: The type of the condition last written.
                type: string
              progresses:
                description: br's steps.
                items:
                  description: One of br's steps.
                  properties:
                    lastTransitionTime:
                      description: When that was reported.
                      format: date-time
                      type: string
                    progress:
                      description: How much of it is done, in percent.
                      format: double
                      type: number
                    step:
                      description: Its name.
                      type: string
                  type: object
                type: array
              timeCompleted:
                description: When it ended.
                format: date-time
                type: string
              timeStarted:
                description: When the work began.
                format: date-time
                type: string
              timeTaken:
                description: The time between the two.
                type: string
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
