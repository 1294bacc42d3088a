{{- $on := .Values.controllers -}}
{{- $gates := .Values.featureGates -}}
{{- $keepsRevisions := or $on.cloneset $on.statefulset $on.daemonset -}}
{{- $ownsPods := or $keepsRevisions $on.broadcastjob -}}
{{ include "windlass.serviceAccount" . }}
---
{{ include "windlass.clusterRole" . }}
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- range include "workloads.crds" . | fromJsonArray }}
  {{- $crd := splitn "." 2 . }}
  - apiGroups: [{{ $crd._1 }}]
    resources: [{{ $crd._0 }}]
    verbs: [get, list, watch, patch]
  - apiGroups: [{{ $crd._1 }}]
    resources: [{{ $crd._0 }}/status]
    verbs: [patch]
  # Where OwnerReferencesPermissionEnforcement is on, a child that blocks its owner's deletion needs this.
  - apiGroups: [{{ $crd._1 }}]
    resources: [{{ $crd._0 }}/finalizers]
    verbs: [update]
  {{- end }}
  {{- if or $ownsPods $on.sidecarset $on.podunavailablebudget (get $on "pod-readiness") }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  {{- end }}
  {{- if or $ownsPods $on.sidecarset $on.podunavailablebudget }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch{{ if $ownsPods }}, create, delete{{ end }}]
  {{- end }}
  {{- if or $ownsPods $on.sidecarset (get $on "pod-readiness") }}
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  {{- end }}
  {{- if $keepsRevisions }}
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, patch, delete]
  {{- if or $gates.InPlaceWorkloadVerticalScaling $gates.AllAlpha }}
  - apiGroups: [""]
    resources: [pods/resize]
    verbs: [patch]
  {{- end }}
  {{- end }}
  {{- if or $on.cloneset $on.statefulset }}
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  {{- end }}
  {{- if and $on.statefulset (or $gates.StatefulSetAutoResizePVCGate $gates.AllAlpha) }}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  {{- end }}
  {{- if or $on.cloneset $on.daemonset $on.broadcastjob }}
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  {{- end }}
  {{- if or $on.sidecarset $on.podunavailablebudget }}
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get{{ if $on.sidecarset }}, list, watch{{ end }}]
  {{- end }}
  {{- if $on.podunavailablebudget }}
  # A budget counts against the replicas of whatever owns its pods.
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [apps.kruise.io]
    resources: [clonesets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: ["*"]
    resources: ["*/scale"]
    verbs: [get]
  # These have no scale.
  - apiGroups: [apps, apps.kruise.io]
    resources: [daemonsets]
    verbs: [get]
  - apiGroups: [apps.kruise.io]
    resources: [broadcastjobs]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get]
  {{- else if and (or $ownsPods $on.sidecarset) (or $gates.PodUnavailableBudgetUpdateGate $gates.AllAlpha) }}
  # Updates are charged to the budgets that another release serves.
  - apiGroups: [policy.kruise.io]
    resources: [podunavailablebudgets]
    verbs: [get, list, watch]
  - apiGroups: [policy.kruise.io]
    resources: [podunavailablebudgets/status]
    verbs: [patch]
  {{- end }}
  {{- if or $on.broadcastjob $on.advancedcronjob }}
  - apiGroups: [apps.kruise.io]
    resources: [broadcastjobs]
    verbs: [get, list, watch, delete{{ if $on.advancedcronjob }}, create{{ end }}]
  {{- end }}
  {{- if $on.advancedcronjob }}
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  {{- end }}
{{- if $on.sidecarset }}
---
{{ include "windlass.role" (dict "root" . "namespace" (include "workloads.upstreamNamespace" .) "name" "sidecarsets") }}
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kruise-configuration]
    verbs: [get]
{{- end }}
