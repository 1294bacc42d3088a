{{- $args := list (printf "--watchdog-timeout=%s" .Values.watchdogTimeout) (printf "--account=%s" .Values.account) -}}
{{- with .Values.pinnedImagesReserve }}{{ $args = append $args (printf "--pinned-images-reserve=%s" .) }}{{ end -}}
apiVersion: apps/v1
kind: DaemonSet
{{ include "windlass.metadata" . }}
spec:
  selector:
    matchLabels: {{- include "windlass.selectorLabels" . | nindent 6 }}
  updateStrategy:
    type: {{ .Values.updateStrategy.type }}
    {{- if eq .Values.updateStrategy.type "RollingUpdate" }}
    rollingUpdate: {{- toYaml .Values.updateStrategy.rollingUpdate | nindent 6 }}
    {{- end }}
  template:
    {{- include "windlass.podMetadata" . | nindent 4 }}
    spec:
      serviceAccountName: {{ include "windlass.name" . }}
      {{- include "windlass.placement" . | nindent 6 }}
      # systemctl talks only to a PID 1 that it can see.
      hostPID: true
      # The kubelet's health endpoint is on the host's loopback, and a broken pod network must not cut the agent off.
      hostNetwork: true
      containers:
        - {{ include "windlass.container" (dict "root" . "args" $args) | indent 10 | trim }}
          securityContext:
            privileged: true
            runAsUser: 0
            runAsGroup: 0
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: host, mountPath: /rootfs, mountPropagation: HostToContainer}
            # Heap profiles pass through a temporary file.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: host
          hostPath: {path: /, type: Directory}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
