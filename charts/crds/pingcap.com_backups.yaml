# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: Backup
    plural: backups
    shortNames:
    - bk
    singular: backup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.backupType
      name: Type
      type: string
    - jsonPath: .spec.backupMode
      name: Mode
      type: string
    - jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .status.backupPath
      name: BackupPath
      type: string
    - jsonPath: .status.backupSizeReadable
      name: BackupSize
      type: string
    - jsonPath: .status.incrementalBackupSizeReadable
      name: IncrementalBackupSize
      priority: 10
      type: string
    - jsonPath: .status.commitTs
      name: CommitTS
      type: string
    - jsonPath: .status.logSuccessTruncateUntil
      name: LogTruncateUntil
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
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A snapshot of a TiDB cluster, a dump of its tables, or its continuous log.
        properties:
          spec:
            description: What to back up, how and where to.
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
              backoffRetryPolicy:
                description: How a Job that was killed is retried.
                properties:
                  maxRetryTimes:
                    default: 2
                    description: The most retries.
                    format: int64
                    type: integer
                  minRetryDuration:
                    default: 300s
                    description: The wait before the first retry. It doubles with each.
                    type: string
                  retryTimeout:
                    default: 30m
                    description: How long after the first failure a retry may still begin.
                    type: string
                type: object
              backupMode:
                default: snapshot
                description: >-
                  snapshot, or log for a continuous backup. Windlass does not take
                  volume-snapshot backups.
                type: string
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
              calcSizeLevel:
                default: all
                description: For volume snapshots only.
                type: string
              cleanOption:
                description: How the data is deleted.
                properties:
                  backoffEnabled:
                    description: Waits longer and longer between tries.
                    type: boolean
                  batchConcurrency:
                    description: Requests for many objects that are under way at once. 10 if left out.
                    format: int32
                    type: integer
                  disableBatchConcurrency:
                    description: Deletes objects one by one, for a server that cannot delete many in one request.
                    type: boolean
                  pageSize:
                    description: The most objects that are listed before they are deleted. 10000 if left out.
                    format: int64
                    type: integer
                  retryCount:
                    default: 5
                    description: How often the deletion is tried.
                    format: int64
                    type: integer
                  routineConcurrency:
                    description: Requests for one object that are under way at once. 100 if left out.
                    format: int32
                    type: integer
                  snapshotsDeleteRatio:
                    default: 1
                    description: For volume snapshots only.
                    format: double
                    type: number
                type: object
              cleanPolicy:
                default: Retain
                description: >-
                  What happens to the data when this object is deleted. OnFailure deletes it only
                  if the backup failed.
                enum:
                - Retain
                - OnFailure
                - Delete
                type: string
              commitTs:
                description: "The time to back up, or where the log starts: a TSO or a date and time. Now if left out."
                type: string
              dumpling:
                description: Dumpling's flags.
                properties:
                  options:
                    description: Arguments in place of the default ones.
                    items:
                      type: string
                    type: array
                  tableFilter:
                    description: Patterns of the tables to dump, unless the Backup has its own.
                    items:
                      type: string
                    type: array
                type: object
              env:
                description: More environment variables. They replace built-in ones of the same name.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              federalVolumeBackupPhase:
                description: For volume snapshots only.
                type: string
              from:
                description: "The SQL connection: dumpling's source, and the way to raise TiKV's GC lifetime."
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
              logStop:
                description: "The older way to say `logSubcommand: log-stop`."
                type: boolean
              logSubcommand:
                description: The state that the log task should be in. log-stop is final.
                enum:
                - log-start
                - log-stop
                - log-pause
                type: string
              logTruncateUntil:
                description: Deletes the log before this TSO or date and time.
                type: string
              podSecurityContext:
                description: The pod's security context.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              priorityClassName:
                description: The pod's PriorityClass.
                type: string
              resources:
                description: The containers' requests and limits.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resumeGcSchedule:
                description: For volume snapshots only.
                type: boolean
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
              volumeAttributesClassName:
                description: The VolumeAttributesClass of that volume.
                type: string
              volumeBackupInitJobMaxActiveSeconds:
                default: 600
                description: For volume snapshots only.
                format: int64
                type: integer
            type: object
          status:
            description: What is known of a Backup. The controller and the Job both write it.
            properties:
              backoffRetryStatus:
                description: One record for each time that the Job was killed.
                items:
                  description: A Job that ended without a report, and its retry.
                  properties:
                    detectFailedAt:
                      description: When the failure was noticed.
                      format: date-time
                      type: string
                    expectedRetryAt:
                      description: When the retry is due.
                      format: date-time
                      type: string
                    originalReason:
                      description: Why, according to Kubernetes.
                      type: string
                    realRetryAt:
                      description: When the retry began.
                      format: date-time
                      type: string
                    retryNum:
                      description: Its number, from 1.
                      format: int64
                      type: integer
                    retryReason:
                      description: What failed.
                      type: string
                  type: object
                type: array
              backupPath:
                description: Where the data is, as a URL.
                type: string
              backupSize:
                description: Its size in bytes.
                format: int64
                type: integer
              backupSizeReadable:
                description: Its size for people.
                type: string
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
              incrementalBackupSize:
                description: For volume snapshots only.
                format: int64
                type: integer
              incrementalBackupSizeReadable:
                description: For volume snapshots only.
                type: string
              logCheckpointTs:
                description: The TSO up to which the log is complete.
                type: string
              logSubCommandStatuses:
                additionalProperties:
                  description: The last run of a log command.
                  properties:
                    command:
                      description: The command.
                      type: string
                    conditions:
                      description: The stages reached.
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
                    logTruncatingUntil:
                      description: "For log-truncate: the `logTruncateUntil` that it was given."
                      type: string
                    phase:
                      description: The type of the condition last written.
                      type: string
                    timeCompleted:
                      description: When it ended.
                      format: date-time
                      type: string
                    timeStarted:
                      description: When it began.
                      format: date-time
                      type: string
                  type: object
                description: The last run of each log command.
                type: object
              logSuccessTruncateUntil:
                description: The last `logTruncateUntil` that was carried out.
                type: string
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
              timeSynced:
                description: When that was read from the cluster.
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
