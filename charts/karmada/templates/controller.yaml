{{- $args := list (printf "--key-algorithm=%s" .Values.keyAlgorithm) -}}
{{- with .Values.allowSecretsFrom }}{{ $args = append $args (printf "--allow-secrets-from=%s" (join "," .)) }}{{ end -}}
{{- with .Values.releasesURL }}{{ $args = append $args (printf "--karmada-releases-url=%s" .) }}{{ end -}}

{{- $tarballs := .Values.crdTarballs.volume -}}
{{- with .Values.crdTarballs.configMap -}}
{{- if $tarballs }}{{ fail "set only one of crdTarballs.configMap and crdTarballs.volume" }}{{ end -}}
{{- $tarballs = dict "configMap" (dict "name" .) -}}
{{- end -}}
{{- $volumes := dict -}}
{{- with $tarballs -}}
{{- $volumes = dict "crd-tarballs" . -}}
{{- $args = append $args "--crd-tarballs=/crd-tarballs" -}}
{{- end -}}

{{ include "windlass.controller" (dict "root" . "args" $args "volumes" $volumes "upstreamLease" "karmada-operator") }}
