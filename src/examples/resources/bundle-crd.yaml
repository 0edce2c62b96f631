apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bundles.example.com
  labels: {applyset.kubernetes.io/is-parent-type: "true"}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bundle, plural: bundles}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [objects]
              properties:
                objects:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    required: [metadata]
                    x-kubernetes-embedded-resource: true
                    x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                ready: {type: boolean}
                message: {type: string}
                observedGeneration: {type: integer}
