{{ include "windlass.install" (dict "root" . "crds" (list
  "imagedigestmirrorsets.config.openshift.io"
  "images.config.openshift.io"
  "imagetagmirrorsets.config.openshift.io"
  "containerruntimeconfigs.machineconfiguration.openshift.io"
  "controllerconfigs.machineconfiguration.openshift.io"
  "kubeletconfigs.machineconfiguration.openshift.io"
  "machineconfigpools.machineconfiguration.openshift.io"
  "machineconfigs.machineconfiguration.openshift.io"
  "imagecontentsourcepolicies.operator.openshift.io"
)) }}
