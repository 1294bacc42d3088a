{{ include "windlass.install" (dict "root" . "crds" (list "dmclusters.pingcap.com")) }}
