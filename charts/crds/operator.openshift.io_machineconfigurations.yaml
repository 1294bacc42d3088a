# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machineconfigurations.operator.openshift.io
spec:
  group: operator.openshift.io
  names:
    kind: MachineConfiguration
    plural: machineconfigurations
    singular: machineconfiguration
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: >-
          Cluster-wide settings for machine configuration. Only the object named
          `cluster` is read.
        properties:
          spec:
            description: Settings that apply to every pool.
            properties:
              failedRevisionLimit:
                description: "For OpenShift's operator: how many failed revisions it keeps."
                format: int32
                nullable: true
                type: integer
              forceRedeploymentReason:
                description: "For OpenShift's operator: changing this text redeploys its components."
                nullable: true
                type: string
              logLevel:
                default: Normal
                description: "For OpenShift's operator: how much its components log."
                enum:
                - ""
                - Normal
                - Debug
                - Trace
                - TraceAll
                nullable: true
                type: string
              managedBootImages:
                description: Which machine sets have their boot image kept current.
                nullable: true
                properties:
                  machineManagers:
                    description: One entry for each kind of resource.
                    items:
                      description: A kind of resource that creates machines, and which of them are managed.
                      properties:
                        apiGroup:
                          description: The API group of the resource.
                          enum:
                          - machine.openshift.io
                          type: string
                        resource:
                          description: The plural name of the resource.
                          enum:
                          - machinesets
                          type: string
                        selection:
                          description: Which of them are managed.
                          properties:
                            mode:
                              description: All, None, or Partial for those that `partial` selects.
                              enum:
                              - All
                              - Partial
                              - None
                              type: string
                            partial:
                              description: The selection for mode Partial.
                              nullable: true
                              properties:
                                machineResourceSelector:
                                  description: The labels to look for.
                                  properties:
                                    matchExpressions:
                                      description: Further requirements, all of which must hold.
                                      items:
                                        properties:
                                          key:
                                            description: The label to test.
                                            type: string
                                          operator:
                                            description: In, NotIn, Exists or DoesNotExist.
                                            type: string
                                          values:
                                            description: The values for In and NotIn.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: Labels that must be present with these values.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                              required:
                              - machineResourceSelector
                              type: object
                          required:
                          - mode
                          type: object
                          x-kubernetes-validations:
                          - message: set partial when mode is Partial, and only then
                            rule: has(self.partial) == (self.mode == 'Partial')
                      required:
                      - apiGroup
                      - resource
                      - selection
                      type: object
                    maxItems: 5
                    type: array
                    x-kubernetes-list-map-keys:
                    - resource
                    - apiGroup
                    x-kubernetes-list-type: map
                type: object
              managementState:
                description: "For OpenShift's operator: whether it manages its components."
                nullable: true
                pattern: ^(Managed|Unmanaged|Force|Removed)$
                type: string
              nodeDisruptionPolicy:
                description: >-
                  What a node does in place of rebooting when certain files, units or SSH keys
                  change.
                nullable: true
                properties:
                  files:
                    description: >-
                      Actions for files. The longest path that is the file, or a directory above it,
                      applies.
                    items:
                      description: What to do when a file is added, changed or removed.
                      properties:
                        actions:
                          description: What to do, in order.
                          items:
                            description: One step that puts a change into effect.
                            properties:
                              reload:
                                description: The unit to reload, for type Reload.
                                nullable: true
                                properties:
                                  serviceName:
                                    description: The unit's full name, such as `chronyd.service`.
                                    maxLength: 255
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must end in a unit type, such as .service
                                      rule: >-
                                        self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                    - message: "may hold only letters, digits and : . _ @ \\ -"
                                      rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                required:
                                - serviceName
                                type: object
                              restart:
                                description: The unit to restart, for type Restart.
                                nullable: true
                                properties:
                                  serviceName:
                                    description: The unit's full name, such as `chronyd.service`.
                                    maxLength: 255
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must end in a unit type, such as .service
                                      rule: >-
                                        self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                    - message: "may hold only letters, digits and : . _ @ \\ -"
                                      rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                required:
                                - serviceName
                                type: object
                              type:
                                description: The step to take. Reboot and None cannot be combined with others.
                                enum:
                                - Reboot
                                - Drain
                                - Reload
                                - Restart
                                - DaemonReload
                                - None
                                type: string
                            required:
                            - type
                            type: object
                            x-kubernetes-validations:
                            - message: set reload when type is Reload, and only then
                              rule: has(self.reload) == (self.type == 'Reload')
                            - message: set restart when type is Restart, and only then
                              rule: has(self.restart) == (self.type == 'Restart')
                          maxItems: 10
                          type: array
                          x-kubernetes-validations:
                          - message: Reboot and None cannot be combined with other actions
                            rule: >-
                              size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                              'None')
                        path:
                          description: The file, or a directory above it.
                          type: string
                      required:
                      - actions
                      - path
                      type: object
                    maxItems: 50
                    type: array
                    x-kubernetes-list-map-keys:
                    - path
                    x-kubernetes-list-type: map
                  sshkey:
                    description: Actions for SSH keys.
                    nullable: true
                    properties:
                      actions:
                        description: What to do, in order.
                        items:
                          description: One step that puts a change into effect.
                          properties:
                            reload:
                              description: The unit to reload, for type Reload.
                              nullable: true
                              properties:
                                serviceName:
                                  description: The unit's full name, such as `chronyd.service`.
                                  maxLength: 255
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must end in a unit type, such as .service
                                    rule: >-
                                      self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                  - message: "may hold only letters, digits and : . _ @ \\ -"
                                    rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                              required:
                              - serviceName
                              type: object
                            restart:
                              description: The unit to restart, for type Restart.
                              nullable: true
                              properties:
                                serviceName:
                                  description: The unit's full name, such as `chronyd.service`.
                                  maxLength: 255
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must end in a unit type, such as .service
                                    rule: >-
                                      self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                  - message: "may hold only letters, digits and : . _ @ \\ -"
                                    rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                              required:
                              - serviceName
                              type: object
                            type:
                              description: The step to take. Reboot and None cannot be combined with others.
                              enum:
                              - Reboot
                              - Drain
                              - Reload
                              - Restart
                              - DaemonReload
                              - None
                              type: string
                          required:
                          - type
                          type: object
                          x-kubernetes-validations:
                          - message: set reload when type is Reload, and only then
                            rule: has(self.reload) == (self.type == 'Reload')
                          - message: set restart when type is Restart, and only then
                            rule: has(self.restart) == (self.type == 'Restart')
                        maxItems: 10
                        type: array
                        x-kubernetes-validations:
                        - message: Reboot and None cannot be combined with other actions
                          rule: >-
                            size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                            'None')
                    required:
                    - actions
                    type: object
                  units:
                    description: Actions for systemd units, by exact name.
                    items:
                      description: What to do when a unit or one of its drop-ins is added, changed or removed.
                      properties:
                        actions:
                          description: What to do, in order.
                          items:
                            description: One step that puts a change into effect.
                            properties:
                              reload:
                                description: The unit to reload, for type Reload.
                                nullable: true
                                properties:
                                  serviceName:
                                    description: The unit's full name, such as `chronyd.service`.
                                    maxLength: 255
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must end in a unit type, such as .service
                                      rule: >-
                                        self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                    - message: "may hold only letters, digits and : . _ @ \\ -"
                                      rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                required:
                                - serviceName
                                type: object
                              restart:
                                description: The unit to restart, for type Restart.
                                nullable: true
                                properties:
                                  serviceName:
                                    description: The unit's full name, such as `chronyd.service`.
                                    maxLength: 255
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must end in a unit type, such as .service
                                      rule: >-
                                        self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                    - message: "may hold only letters, digits and : . _ @ \\ -"
                                      rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                required:
                                - serviceName
                                type: object
                              type:
                                description: The step to take. Reboot and None cannot be combined with others.
                                enum:
                                - Reboot
                                - Drain
                                - Reload
                                - Restart
                                - DaemonReload
                                - None
                                type: string
                            required:
                            - type
                            type: object
                            x-kubernetes-validations:
                            - message: set reload when type is Reload, and only then
                              rule: has(self.reload) == (self.type == 'Reload')
                            - message: set restart when type is Restart, and only then
                              rule: has(self.restart) == (self.type == 'Restart')
                          maxItems: 10
                          type: array
                          x-kubernetes-validations:
                          - message: Reboot and None cannot be combined with other actions
                            rule: >-
                              size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                              'None')
                        name:
                          description: The unit's full name, such as `chronyd.service`.
                          maxLength: 255
                          type: string
                          x-kubernetes-validations:
                          - message: must end in a unit type, such as .service
                            rule: >-
                              self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                          - message: "may hold only letters, digits and : . _ @ \\ -"
                            rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                      required:
                      - actions
                      - name
                      type: object
                    maxItems: 50
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              observedConfig:
                description: "For OpenShift's operator: settings it has gathered from the cluster."
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              operatorLogLevel:
                default: Normal
                description: "For OpenShift's operator: how much it logs itself."
                enum:
                - ""
                - Normal
                - Debug
                - Trace
                - TraceAll
                nullable: true
                type: string
              succeededRevisionLimit:
                description: "For OpenShift's operator: how many successful revisions it keeps."
                format: int32
                nullable: true
                type: integer
              unsupportedConfigOverrides:
                description: "For OpenShift's operator: settings that override the gathered ones."
                nullable: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
          status:
            description: The settings in force, with defaults filled in.
            nullable: true
            properties:
              conditions:
                description: Progress and failures.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation that was judged.
                      format: int64
                      minimum: 0.0
                      type: integer
                    reason:
                      description: The cause, as one word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              managedBootImagesStatus:
                description: The boot image settings in force.
                nullable: true
                properties:
                  machineManagers:
                    description: One entry for each kind of resource.
                    items:
                      description: A kind of resource that creates machines, and which of them are managed.
                      properties:
                        apiGroup:
                          description: The API group of the resource.
                          enum:
                          - machine.openshift.io
                          type: string
                        resource:
                          description: The plural name of the resource.
                          enum:
                          - machinesets
                          type: string
                        selection:
                          description: Which of them are managed.
                          properties:
                            mode:
                              description: All, None, or Partial for those that `partial` selects.
                              enum:
                              - All
                              - Partial
                              - None
                              type: string
                            partial:
                              description: The selection for mode Partial.
                              nullable: true
                              properties:
                                machineResourceSelector:
                                  description: The labels to look for.
                                  properties:
                                    matchExpressions:
                                      description: Further requirements, all of which must hold.
                                      items:
                                        properties:
                                          key:
                                            description: The label to test.
                                            type: string
                                          operator:
                                            description: In, NotIn, Exists or DoesNotExist.
                                            type: string
                                          values:
                                            description: The values for In and NotIn.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: Labels that must be present with these values.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                              required:
                              - machineResourceSelector
                              type: object
                          required:
                          - mode
                          type: object
                          x-kubernetes-validations:
                          - message: set partial when mode is Partial, and only then
                            rule: has(self.partial) == (self.mode == 'Partial')
                      required:
                      - apiGroup
                      - resource
                      - selection
                      type: object
                    maxItems: 5
                    type: array
                    x-kubernetes-list-map-keys:
                    - resource
                    - apiGroup
                    x-kubernetes-list-type: map
                type: object
              nodeDisruptionPolicyStatus:
                description: The disruption policy in force.
                nullable: true
                properties:
                  clusterPolicies:
                    description: The spec's entries laid over the defaults.
                    nullable: true
                    properties:
                      files:
                        description: >-
                          Actions for files. The longest path that is the file, or a directory above it,
                          applies.
                        items:
                          description: What to do when a file is added, changed or removed.
                          properties:
                            actions:
                              description: What to do, in order.
                              items:
                                description: One step that puts a change into effect.
                                properties:
                                  reload:
                                    description: The unit to reload, for type Reload.
                                    nullable: true
                                    properties:
                                      serviceName:
                                        description: The unit's full name, such as `chronyd.service`.
                                        maxLength: 255
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must end in a unit type, such as .service
                                          rule: >-
                                            self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                        - message: "may hold only letters, digits and : . _ @ \\ -"
                                          rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                    required:
                                    - serviceName
                                    type: object
                                  restart:
                                    description: The unit to restart, for type Restart.
                                    nullable: true
                                    properties:
                                      serviceName:
                                        description: The unit's full name, such as `chronyd.service`.
                                        maxLength: 255
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must end in a unit type, such as .service
                                          rule: >-
                                            self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                        - message: "may hold only letters, digits and : . _ @ \\ -"
                                          rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                    required:
                                    - serviceName
                                    type: object
                                  type:
                                    description: The step to take. Reboot and None cannot be combined with others.
                                    enum:
                                    - Reboot
                                    - Drain
                                    - Reload
                                    - Restart
                                    - DaemonReload
                                    - None
                                    - Special
                                    type: string
                                required:
                                - type
                                type: object
                                x-kubernetes-validations:
                                - message: set reload when type is Reload, and only then
                                  rule: has(self.reload) == (self.type == 'Reload')
                                - message: set restart when type is Restart, and only then
                                  rule: has(self.restart) == (self.type == 'Restart')
                              maxItems: 10
                              type: array
                              x-kubernetes-validations:
                              - message: Reboot and None cannot be combined with other actions
                                rule: >-
                                  size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                                  'None')
                            path:
                              description: The file, or a directory above it.
                              type: string
                          required:
                          - actions
                          - path
                          type: object
                        maxItems: 100
                        type: array
                        x-kubernetes-list-map-keys:
                        - path
                        x-kubernetes-list-type: map
                      sshkey:
                        description: Actions for SSH keys.
                        nullable: true
                        properties:
                          actions:
                            description: What to do, in order.
                            items:
                              description: One step that puts a change into effect.
                              properties:
                                reload:
                                  description: The unit to reload, for type Reload.
                                  nullable: true
                                  properties:
                                    serviceName:
                                      description: The unit's full name, such as `chronyd.service`.
                                      maxLength: 255
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must end in a unit type, such as .service
                                        rule: >-
                                          self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                      - message: "may hold only letters, digits and : . _ @ \\ -"
                                        rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                  required:
                                  - serviceName
                                  type: object
                                restart:
                                  description: The unit to restart, for type Restart.
                                  nullable: true
                                  properties:
                                    serviceName:
                                      description: The unit's full name, such as `chronyd.service`.
                                      maxLength: 255
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must end in a unit type, such as .service
                                        rule: >-
                                          self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                      - message: "may hold only letters, digits and : . _ @ \\ -"
                                        rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                  required:
                                  - serviceName
                                  type: object
                                type:
                                  description: The step to take. Reboot and None cannot be combined with others.
                                  enum:
                                  - Reboot
                                  - Drain
                                  - Reload
                                  - Restart
                                  - DaemonReload
                                  - None
                                  - Special
                                  type: string
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - message: set reload when type is Reload, and only then
                                rule: has(self.reload) == (self.type == 'Reload')
                              - message: set restart when type is Restart, and only then
                                rule: has(self.restart) == (self.type == 'Restart')
                            maxItems: 10
                            type: array
                            x-kubernetes-validations:
                            - message: Reboot and None cannot be combined with other actions
                              rule: >-
                                size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                                'None')
                        required:
                        - actions
                        type: object
                      units:
                        description: Actions for systemd units, by exact name.
                        items:
                          description: What to do when a unit or one of its drop-ins is added, changed or removed.
                          properties:
                            actions:
                              description: What to do, in order.
                              items:
                                description: One step that puts a change into effect.
                                properties:
                                  reload:
                                    description: The unit to reload, for type Reload.
                                    nullable: true
                                    properties:
                                      serviceName:
                                        description: The unit's full name, such as `chronyd.service`.
                                        maxLength: 255
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must end in a unit type, such as .service
                                          rule: >-
                                            self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                        - message: "may hold only letters, digits and : . _ @ \\ -"
                                          rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                    required:
                                    - serviceName
                                    type: object
                                  restart:
                                    description: The unit to restart, for type Restart.
                                    nullable: true
                                    properties:
                                      serviceName:
                                        description: The unit's full name, such as `chronyd.service`.
                                        maxLength: 255
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must end in a unit type, such as .service
                                          rule: >-
                                            self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                                        - message: "may hold only letters, digits and : . _ @ \\ -"
                                          rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                                    required:
                                    - serviceName
                                    type: object
                                  type:
                                    description: The step to take. Reboot and None cannot be combined with others.
                                    enum:
                                    - Reboot
                                    - Drain
                                    - Reload
                                    - Restart
                                    - DaemonReload
                                    - None
                                    - Special
                                    type: string
                                required:
                                - type
                                type: object
                                x-kubernetes-validations:
                                - message: set reload when type is Reload, and only then
                                  rule: has(self.reload) == (self.type == 'Reload')
                                - message: set restart when type is Restart, and only then
                                  rule: has(self.restart) == (self.type == 'Restart')
                              maxItems: 10
                              type: array
                              x-kubernetes-validations:
                              - message: Reboot and None cannot be combined with other actions
                                rule: >-
                                  size(self) == 1 || self.all(action, action.type != 'Reboot' && action.type !=
                                  'None')
                            name:
                              description: The unit's full name, such as `chronyd.service`.
                              maxLength: 255
                              type: string
                              x-kubernetes-validations:
                              - message: must end in a unit type, such as .service
                                rule: >-
                                  self.matches('[.](service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$')
                              - message: "may hold only letters, digits and : . _ @ \\ -"
                                rule: self.matches(r'^[a-zA-Z0-9:._@\\-]+[.][a-z]+$')
                          required:
                          - actions
                          - name
                          type: object
                        maxItems: 100
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
                type: object
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: MachineConfiguration
        type: object
    served: true
    storage: true
    subresources:
      status: {}
