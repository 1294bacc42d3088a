{{ include "windlass.members.rbac" (dict "root" . "resource" "dmclusters") }}
