# A StatefulSet, so that each replica keeps its mirrors across restarts. Losing them costs only a fetch.
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cherrybot
spec:
  replicas: 2
  serviceName: cherrybot-admin
  podManagementPolicy: Parallel
  template:
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise set CHERRYBOT_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cherrybot
          image: cherrybot
          args:
            - serve
            - --private-key-file=/etc/cherrybot/private-key.pem
            - --webhook-secret-file=/etc/cherrybot/webhook-secret
            - --admin-token-file=/etc/cherrybot/admin-token
            - --admin-listen=0.0.0.0:8081
            # The pacing is each replica's own, and GitHub's limit is the App's.
            - --writes-per-minute=30
          env:
            - name: CHERRYBOT_APP_ID
              valueFrom:
                secretKeyRef: {name: cherrybot, key: app-id}
            - name: CHERRYBOT_DATABASE
              valueFrom:
                secretKeyRef: {name: cherrybot, key: database}
          ports:
            - {name: public, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: public}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: public}
            timeoutSeconds: 6
          lifecycle:
            # Lets the ingress stop sending first: GitHub does not repeat a delivery that fails.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/cherrybot}
            - {name: secrets, mountPath: /etc/cherrybot, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: cherrybot, defaultMode: 288}  # 0440
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cherrybot
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: cherrybot}
