{{- $crds := list "backups.pingcap.com" "backupschedules.pingcap.com" "compactbackups.pingcap.com" "restores.pingcap.com" -}}
{{ include "windlass.install" (dict "root" . "crds" $crds) }}
