# Checks from every node that cluster DNS answers, at 06:30 Berlin time on weekdays.
apiVersion: apps.kruise.io/v1beta1
kind: AdvancedCronJob
metadata:
  name: dns-check
spec:
  schedule: 30 6 * * mon-fri
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  template:
    broadcastJobTemplate:
      spec:
        completionPolicy:
          activeDeadlineSeconds: 300
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: check
                image: docker.io/library/busybox:1.37
                command: [nslookup, kubernetes.default.svc.cluster.local]
