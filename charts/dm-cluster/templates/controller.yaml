{{ include "windlass.tidb.controller" (dict "root" . "flags" (include "windlass.members.flags" .)) }}
