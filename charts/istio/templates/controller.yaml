{{- $checksums := list -}}
{{- range $version, $sum := .Values.releaseChecksums }}{{ $checksums = append $checksums (printf "%s=%s" $version $sum) }}{{ end -}}

{{- $volumes := dict -}}
{{- with .Values.chartsVolume }}{{ $volumes = dict "charts" . }}{{ end -}}

{{- $flags := dict
  "namespace" (join "," .Values.watchedNamespaces)
  "revision" .Values.revision
  "force" .Values.force
  "ready-timeout" .Values.readyTimeout
  "charts-dir" (empty $volumes | ternary "" "/charts")
  "default-version" .Values.defaultVersion
  "default-hub" .Values.defaultHub
  "download" .Values.download
  "releases-url" .Values.releasesURL
  "release-checksums" (join "," $checksums)
  "cache-dir" "/tmp/releases" -}}
{{- $args := list -}}
{{- range $flag, $value := $flags -}}
{{- if or (kindIs "bool" $value) $value }}{{ $args = append $args (printf "--%s=%v" $flag $value) }}{{ end -}}
{{- end -}}

{{- /* Releases of different revisions run side by side. */ -}}
{{- $lease := list "windlass-istio" .Values.revision | compact | join "-" -}}
{{- $lock := list "istio-operator-lock" .Values.revision | compact | join "-" -}}

{{- /* One archive at a time, of at most 128 MiB, and the charts of every version so far: a few MiB each, and at most 32. */ -}}
{{- $room := "512Mi" -}}

{{ include "windlass.controller" (dict "root" . "args" $args "volumes" $volumes "tmpSize" $room "lease" $lease "upstreamLease" $lock) }}
