apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitoredservices.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: MonitoredService, plural: monitoredservices}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                interval: {type: string}
                dashboard: {type: string}
            status:
              type: object
              properties:
                monitored: {type: boolean}
                observedGeneration: {type: integer}
