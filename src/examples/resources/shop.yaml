# A set for scripts/demo --apply. The order does not matter.
apiVersion: example.com/v1
kind: Widget
metadata: {name: blue, namespace: shop-front}
spec: {size: 3}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: red, namespace: shop-back}
spec: {size: 5}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop-front}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: nginx}]
---
apiVersion: v1
kind: Namespace
metadata: {name: shop-front}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop-back}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
