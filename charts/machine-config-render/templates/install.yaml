{{- $crds := list "machineconfigs.machineconfiguration.openshift.io" "machineconfigpools.machineconfiguration.openshift.io" -}}
{{- $objects := .Release.IsInstall | ternary (include "machine-config-render.initialPools" .) "" -}}
{{ include "windlass.install" (dict "root" . "crds" $crds "objects" $objects) }}
