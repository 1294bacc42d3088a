{{/* The flags that the controllers of TidbClusters and of DMClusters share, as a YAML map. */}}
{{- define "windlass.members.flags" -}}
{{- $may := include "windlass.tidb.permissions" . | fromYaml -}}
tidb-discovery-image: {{ include "windlass.image" . | quote }}
cluster-permission-node: {{ $may.nodes }}
cluster-permission-pv: {{ $may.persistentvolumes }}
cluster-permission-sc: {{ $may.storageclasses }}
feature-gates: {{ include "windlass.tidb.gates" . }}
{{- with .Values }}
poll-period: {{ .pollPeriod }}
auto-failover: {{ .failover.enabled }}
{{- range $component, $period := .failover.periods }}
{{ $component }}-failover-period: {{ $period }}
{{- end }}
disruption-budgets: {{ .drain.budgets }}
drain-handover-timeout: {{ .drain.handoverTimeout }}
drain-hold-limit: {{ .drain.holdLimit }}
drain-turn: {{ .drain.turn }}
{{- end }}
{{- end }}

{{/*
Their ServiceAccount and rights. Takes a dict: `root`, and the `resource` of the clusters.
The output ends inside the `rules` of the role for the namespaces that are served.
*/}}
{{- define "windlass.members.rbac" -}}
{{- $resource := .resource -}}
{{- with .root -}}
{{- $may := include "windlass.tidb.permissions" . | fromYaml -}}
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
    resources: [{{ $resource }}]
    verbs: [get, list, watch, patch]
  # Some API servers ask for this before they accept an owner reference that blocks deletion.
  - apiGroups: [pingcap.com]
    resources: [{{ $resource }}/finalizers]
    verbs: [update]
  # They also let a child that lost its owner, as in a restore, be adopted only by one who may delete it.
  {{- include "windlass.tidb.setRule" . | nindent 2 }}
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, services, serviceaccounts]
    verbs: [get, list, watch, create, patch, delete]
  # Client certificates are read by name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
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
{{- end }}
{{- end }}
