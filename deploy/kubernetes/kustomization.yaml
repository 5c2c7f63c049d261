# Two replicas on a PostgreSQL that you provide. Set the image here and the host in ingress.yaml, then:
#
#   kubectl create secret generic cherrybot --from-file=cherrybot-app --from-literal=app-id=ID \
#     --from-literal=admin-token="$(openssl rand -hex 32)" --from-literal=database=postgresql://...
#   kubectl apply -k deploy/kubernetes
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [statefulset.yaml, service.yaml, ingress.yaml]
labels:
  - pairs: {app.kubernetes.io/name: cherrybot}
    includeSelectors: true
images:
  - {name: cherrybot, newName: registry.example.com/cherrybot, newTag: 0.1.0}
