{{ include "windlass.install" (dict "root" . "crds" (list "karmadas.operator.karmada.io")) }}
