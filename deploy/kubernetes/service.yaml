---
apiVersion: v1
kind: Service
metadata:
  name: cherrybot
spec:
  ports:
    - {name: public, port: 80, targetPort: public}
---
# Headless, so that Prometheus finds each replica.
apiVersion: v1
kind: Service
metadata:
  name: cherrybot-admin
spec:
  clusterIP: None
  ports:
    - {name: admin, port: 8081, targetPort: admin}
