# Needs your build of deploy/Dockerfile as the image, and:
#   kubectl create configmap reprise --from-file=reprise.yaml
#   kubectl create secret generic reprise-serve --from-env-file=serve.env   # a login in role reprise_serve
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reprise
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: reprise, app.kubernetes.io/component: serve}
  template:
    metadata:
      labels: {app.kubernetes.io/name: reprise, app.kubernetes.io/component: serve}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8377"}
    spec:
      automountServiceAccountToken: false
      # serve gives what is under way 25 seconds.
      terminationGracePeriodSeconds: 40
      containers:
        - name: reprise
          image: reprise
          args: [serve, --listen, ":8377", --json]
          env: [{name: REPRISE_AUTHOR, value: serve}]
          envFrom: [{secretRef: {name: reprise-serve}}]
          ports: [{name: http, containerPort: 8377}]
          livenessProbe: {httpGet: {path: /healthz, port: http}}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 6}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts: [{name: config, mountPath: /etc/reprise, readOnly: true}]
      volumes: [{name: config, configMap: {name: reprise}}]
---
# Expose only /webhooks/ outside the cluster.
apiVersion: v1
kind: Service
metadata:
  name: reprise
spec:
  selector: {app.kubernetes.io/name: reprise, app.kubernetes.io/component: serve}
  ports: [{name: http, port: 8377, targetPort: http}]
