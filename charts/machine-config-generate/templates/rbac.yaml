{{ include "windlass.rbac" . }}
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [containerruntimeconfigs, controllerconfigs, kubeletconfigs, machineconfigpools]
    verbs: [get, list, watch, patch]
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [containerruntimeconfigs/status, controllerconfigs/status, kubeletconfigs/status, machineconfigpools/status]
    verbs: [patch]
  # For owner references, where the API server checks them.
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [containerruntimeconfigs/finalizers, controllerconfigs/finalizers, kubeletconfigs/finalizers, machineconfigpools/finalizers]
    verbs: [update]
  - apiGroups: [config.openshift.io]
    resources: [apiservers, clusterversions, imagedigestmirrorsets, images, imagetagmirrorsets, infrastructures]
    verbs: [get, list, watch]
  - apiGroups: [operator.openshift.io]
    resources: [imagecontentsourcepolicies]
    verbs: [get, list, watch]
{{- with .Values.templates.pullSecret }}
{{- if .name }}
---
{{ include "windlass.role" (dict "root" $ "namespace" .namespace "name" "pull-secret") }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ .name | quote }}]
    verbs: [get, list, watch]
{{- end }}
{{- end }}
{{- if .Values.machineApi.enabled }}
---
{{ include "windlass.role" (dict "root" . "namespace" .Values.operatorNamespace "name" "certificates") }}
  - apiGroups: [""]
    resources: [configmaps, secrets]
    resourceNames: [machine-config-server-ca, machine-config-server-tls]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [create]
---
{{ include "windlass.role" (dict "root" . "namespace" .Values.machineApi.namespace "name" "user-data") }}
  - apiGroups: [machine.openshift.io]
    resources: [machinesets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, patch]
{{- end }}
