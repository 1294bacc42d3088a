# A restore drill: one snapshot of tidb-backup.yaml, into an empty cluster named drill. docs/backup.md has the steps around it.
#
#   kubectl get backups   # put the BACKUPPATH of a Complete one in `prefix`, without s3://backups/
#   kubectl apply --filename examples/tidb-restore.yaml
#   kubectl wait restore/drill --for condition=Complete --timeout 2h
apiVersion: pingcap.com/v1alpha1
kind: Restore
metadata:
  name: drill
spec:
  br: {cluster: drill}
  s3:
    provider: aws
    region: eu-west-1
    bucket: backups
    prefix: orders/snapshots/orders-pd.default-2379-2030-01-31t02-30-00
    secretName: backup-keys
