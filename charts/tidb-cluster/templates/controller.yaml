{{ include "windlass.tidb.controller" (dict "root" . "flags" (include "tidb-cluster.flags" .)) }}
