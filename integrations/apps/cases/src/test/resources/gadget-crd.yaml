apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.apps.example.com
spec:
  group: apps.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: things}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object}
