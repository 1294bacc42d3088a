{{ include "windlass.install" (dict "root" . "crds" (list
  "machineconfignodes.machineconfiguration.openshift.io"
  "machineconfigpools.machineconfiguration.openshift.io"
  "pinnedimagesets.machineconfiguration.openshift.io"
  "machineconfigurations.operator.openshift.io"
)) }}
