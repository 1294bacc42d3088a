{{- if .Values.admissionPolicy.enabled -}}
{{- $name := printf "%s.%s" (include "windlass.name" .) .Release.Namespace -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE]}
  matchConditions:
    - name: from-the-agent
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "windlass.name" . }}'
  variables:
    - name: before
      expression: oldObject.metadata.?annotations.orValue({})
    - name: after
      expression: object.metadata.?annotations.orValue({})
    - name: prefix
      expression: "'machineconfiguration.openshift.io/'"
    # The agent sets desiredConfig only to enrol, and then to the config that it has.
    - name: own
      expression: >-
        ['currentConfig', 'state', 'reason', 'desiredDrain', 'post-config-action'].map(name, variables.prefix + name)
        + ['waiting-machine-config-agent', 'current-reboot', 'host-reboot', 'current-pins'].map(name, 'windlass.dev/' + name)
        + (variables.after[?(variables.prefix + 'desiredConfig')] == variables.after[?(variables.prefix + 'currentConfig')]
          ? [variables.prefix + 'desiredConfig'] : [])
  validations:
    # A pod's token names the node that the pod runs on.
    - expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [object.metadata.name]
      message: the machine config agent may change only the Node that it runs on
      reason: Forbidden
    - expression: >-
        object.?spec == oldObject.?spec
        && object.metadata.?labels == oldObject.metadata.?labels
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
        && [variables.before, variables.after].all(side,
          side.all(key, key in variables.own || variables.before[?key] == variables.after[?key]))
      message: the machine config agent may change only its own annotations
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
