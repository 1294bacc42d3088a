{{ include "windlass.install" (dict "root" . "crds" (list "machineconfigpools.machineconfiguration.openshift.io")) }}
