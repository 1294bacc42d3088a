# Lets the cluster of tidb-cluster.yaml be restored to any moment of the last week: a snapshot each night, and the log between them.
# It needs the backup chart, with this namespace among its jobAccounts, and a bucket.
#
#   kubectl create secret generic backup-keys --from-file=access_key --from-file=secret_key
#   kubectl apply --filename examples/tidb-backup.yaml
#   kubectl get backups --watch
apiVersion: pingcap.com/v1alpha1
kind: BackupSchedule
metadata:
  name: nightly
spec:
  schedule: "30 2 * * *"
  maxReservedTime: 168h
  backupTemplate:
    # Without this, retention removes the Backup and leaves its data. With it, deleting the schedule deletes all its snapshots.
    cleanPolicy: Delete
    br: {cluster: orders}
    s3: {provider: aws, region: eu-west-1, bucket: backups, prefix: orders/snapshots, secretName: backup-keys}
  logBackupTemplate:
    backupMode: log
    br: {cluster: orders}
    s3: {provider: aws, region: eu-west-1, bucket: backups, prefix: orders/logs, secretName: backup-keys}
