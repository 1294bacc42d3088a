# A file and a unit for both stock pools. No disruption policy covers them, so each node drains and reboots.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-greeting
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/greeting
          mode: 420 # 0644
          contents:
            source: data:,Hello%20from%20the%20worker%20pool%0A
    systemd:
      units:
        - name: greeting.service
          enabled: true
          contents: |
            [Unit]
            Description=Copy the greeting at boot

            [Service]
            Type=oneshot
            RemainAfterExit=yes
            ExecStart=/bin/cp /etc/greeting /run/greeting

            [Install]
            WantedBy=multi-user.target
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-master-greeting
  labels:
    machineconfiguration.openshift.io/role: master
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/greeting
          mode: 420 # 0644
          contents:
            source: data:,Hello%20from%20the%20master%20pool%0A
    systemd:
      units:
        - name: greeting.service
          enabled: true
          contents: |
            [Unit]
            Description=Copy the greeting at boot

            [Service]
            Type=oneshot
            RemainAfterExit=yes
            ExecStart=/bin/cp /etc/greeting /run/greeting

            [Install]
            WantedBy=multi-user.target
