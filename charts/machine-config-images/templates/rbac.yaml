{{ include "windlass.rbac" . }}
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [pinnedimagesets]
    verbs: [get, list, watch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools]
    verbs: [get, list, watch, patch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfignodes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfignodes/status, machineconfigpools/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  # For owner references, where the API server checks them.
  - apiGroups: [""]
    resources: [nodes/finalizers]
    verbs: [update]
  - apiGroups: [config.openshift.io]
    resources: [featuregates]
    verbs: [list, watch]
{{- if .Values.clusterApi.enabled }}
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments]
    verbs: [get, list, watch, patch]
  - apiGroups: [cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
    resources: [awsclusters, clusters]
    verbs: [get]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [awsmachinetemplates, gcpmachinetemplates]
    verbs: [get, create]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
{{- end }}
{{- if .Values.machineApi.enabled }}
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations]
    verbs: [get, list, watch, patch]
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations/status]
    verbs: [patch]
---
{{ include "windlass.role" (dict "root" . "namespace" .Values.machineApi.namespace "name" "machine-sets") }}
  - apiGroups: [machine.openshift.io]
    resources: [machinesets]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
{{- end }}
{{- if or .Values.machineApi.enabled .Values.clusterApi.enabled }}
---
{{ include "windlass.role" (dict "root" . "namespace" .Values.operatorNamespace "name" "stream") }}
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [coreos-bootimages]
    verbs: [get, list, watch]
{{- end }}
