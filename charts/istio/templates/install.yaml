{{ include "windlass.install" (dict "root" . "crds" (list "istiooperators.install.istio.io")) }}
