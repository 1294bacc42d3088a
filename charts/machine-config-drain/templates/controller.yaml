{{ include "windlass.controller" (dict "root" . "upstreamLease" "machine-config-controller") }}
