# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: compactbackups.pingcap.com
spec:
  group: pingcap.com
  names:
    kind: CompactBackup
    plural: compactbackups
    shortNames:
    - cpbk
    singular: compactbackup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: Status
      type: string
    - jsonPath: .status.endTs
      name: EndTs
      type: string
    - jsonPath: .status.progress
      name: Progress
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Rewrites a span of a log backup into files that restore faster.
        properties:
          spec:
            description: Which span of a log backup to compact.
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
              concurrency:
                default: 4
                description: How many parts are compacted at once.
                format: int64
                type: integer
              endTs:
                description: Where it ends.
                type: string
              env:
                description: More environment variables. They replace built-in ones of the same name.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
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
              maxRetryTimes:
                default: 6
                description: How often the Job, or its creation, is retried.
                format: int32
                type: integer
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
              startTs:
                description: "Where the span starts: a TSO or a date and time."
                type: string
              tikvImage:
                description: The image that holds tikv-ctl, in place of the cluster's.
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
            type: object
          status:
            description: What is known of a compaction.
            properties:
              backoffRetryStatus:
                description: One record for each time that the Job could not be created.
                items:
                  description: A failure to create the Job.
                  properties:
                    detectFailedAt:
                      description: When it happened.
                      format: date-time
                      type: string
                    retryNum:
                      description: Its number, from 1.
                      format: int64
                      type: integer
                    retryReason:
                      description: Its cause.
                      type: string
                  type: object
                type: array
              endTs:
                description: The TSO up to which the log has been compacted.
                type: string
              message:
                description: Why it waits or failed.
                type: string
              progress:
                description: How far it has come, for people.
                type: string
              state:
                description: Its stage. Complete and Failed are final.
                type: string
            type: object
        required:
        - spec
        title: Derived
        type: object
    served: true
    storage: true
