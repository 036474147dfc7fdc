# Reconciliation without serve. The image, the ConfigMap and the Secret are as in deployment.yaml.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: reprise-reconcile
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          containers:
            - name: reprise
              image: reprise
              args: [reconcile, --yes, --json]
              env: [{name: REPRISE_AUTHOR, value: cron}]
              envFrom: [{secretRef: {name: reprise-serve}}]
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts: [{name: config, mountPath: /etc/reprise, readOnly: true}]
          volumes: [{name: config, configMap: {name: reprise}}]
---
# Retention, with or without serve. Its Secret holds a login in role reprise_operator.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: reprise-purge
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          containers:
            - name: reprise
              image: reprise
              args: [purge, --yes, --json]
              env: [{name: REPRISE_AUTHOR, value: cron}]
              envFrom: [{secretRef: {name: reprise-purge}}]
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts: [{name: config, mountPath: /etc/reprise, readOnly: true}]
          volumes: [{name: config, configMap: {name: reprise}}]
