---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: cherrybot
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 25m
spec:
  tls:
    - {hosts: [cherrybot.example.com], secretName: cherrybot-tls}
  rules:
    - host: cherrybot.example.com
      http:
        paths:
          - path: /webhook
            pathType: Exact
            backend:
              service:
                name: cherrybot
                port: {name: public}
