{{- /* The hook's Job is no node agent: tolerating everything would let it land on a node that is down. */ -}}
{{- $controlPlane := dict "key" "node-role.kubernetes.io/control-plane" "operator" "Exists" "effect" "NoSchedule" -}}
{{- $tolerations := append (without .Values.tolerations (dict "operator" "Exists")) $controlPlane -}}
{{- $root := dict "Chart" .Chart "Release" .Release "Values" (set (deepCopy .Values) "tolerations" $tolerations) -}}
{{ include "windlass.install" (dict "root" $root "crds" (list "machineconfigurations.operator.openshift.io")) }}
