{{ include "windlass.install" (dict "root" . "crds" (list "tidbclusters.pingcap.com")) }}
