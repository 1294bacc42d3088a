{{- $may := include "tidb-cluster.permissions" . | fromYaml -}}
{{ include "windlass.serviceAccount" . }}
{{- if has true (values $may) }}
---
{{ include "windlass.clusterRole" . }}
  {{- if $may.nodes }}
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  {{- end }}
  {{- if $may.persistentvolumes }}
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, patch]
  {{- end }}
  {{- if $may.storageclasses }}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, watch]
  {{- end }}
{{- end }}
{{- if not .Values.clusterScoped }}
---
{{ include "windlass.tidb.role" (dict "root" . "name" "clusters") }}
{{- end }}
  - apiGroups: [pingcap.com]
    resources: [tidbclusters]
    verbs: [get, list, watch, patch]
  # TiKV's GC is kept off during a point-in-time restore. The CRD need not be installed.
  - apiGroups: [pingcap.com]
    resources: [restores]
    verbs: [list, watch]
  # Some API servers ask for this before they accept an owner reference that blocks deletion.
  - apiGroups: [pingcap.com]
    resources: [tidbclusters/finalizers]
    verbs: [update]
  # They also let a child that lost its owner, as in a restore, be adopted only by one who may delete it.
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, services, serviceaccounts]
    verbs: [get, list, watch, create, patch, delete]
  # Client certificates are read by name. Root's first password is the one Secret that is created.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create]
  # With neither `escalate` nor `bind`, discovery can be given no right that is not in this list.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
