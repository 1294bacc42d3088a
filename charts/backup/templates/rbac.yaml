{{ include "windlass.serviceAccount" . }}
---
{{- if .Values.clusterScoped }}
{{ include "windlass.clusterRole" . }}
{{- else }}
{{ include "windlass.tidb.role" (dict "root" . "name" "backups") }}
{{- end }}
  - apiGroups: [pingcap.com]
    resources: [backupschedules, restores]
    verbs: [get, list, watch, patch]
  # Schedules make and remove these.
  - apiGroups: [pingcap.com]
    resources: [backups, compactbackups]
    verbs: [get, list, watch, create, patch, delete]
  # Some API servers ask for this before they accept an owner reference that blocks deletion.
  - apiGroups: [pingcap.com]
    resources: [backups/finalizers, backupschedules/finalizers, compactbackups/finalizers, restores/finalizers]
    verbs: [update]
  - apiGroups: [pingcap.com]
    resources: [tidbclusters]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  # To tell why a Job died.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # Dumps are staged on a claim.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create]
  # To check that a Job's Secrets have their keys, and to reach a PD that has TLS.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  # A point-in-time restore waits until TiKV's config has GC off.
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  # A namespace that is being deleted can run no Job, so its Backups are let go.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
