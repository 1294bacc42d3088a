{{ include "windlass.serviceAccount" . }}
{{- if or .Values.clusterScoped .Values.setReclaimPolicies }}
---
{{ include "windlass.clusterRole" . }}
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, patch]
{{- end }}
{{- if .Values.clusterScoped }}
  # For a TidbMonitor with spec.clusterScoped.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings]
    verbs: [get, list, watch, create, patch, delete]
{{- else }}
---
{{ include "windlass.tidb.role" (dict "root" . "name" "monitors") }}
{{- end }}
  - apiGroups: [pingcap.com]
    resources: [tidbmonitors, tidbngmonitorings, tidbdashboards]
    verbs: [get, list, watch, patch]
  - apiGroups: [pingcap.com]
    resources: [tidbngmonitorings/status, tidbdashboards/status]
    verbs: [patch]
  # Some API servers ask for this before they accept an owner reference that blocks deletion.
  - apiGroups: [pingcap.com]
    resources: [tidbmonitors/finalizers, tidbngmonitorings/finalizers, tidbdashboards/finalizers]
    verbs: [update]
  - apiGroups: [pingcap.com]
    resources: [tidbclusters, dmclusters]
    verbs: [list, watch]
  # They also let a child that lost its owner be adopted only by one who may delete it.
  {{- include "windlass.tidb.setRule" . | nindent 2 }}
  - apiGroups: [""]
    resources: [configmaps, services, serviceaccounts]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  # Client certificates are read by name, and copied to where the pods can mount them.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get]
  # With neither `escalate` nor `bind`, Prometheus can be given no right that is not in this list.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
