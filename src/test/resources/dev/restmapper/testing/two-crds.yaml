# One document of its own, and one in a List. The second is written in kubectl's YAML.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bolts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bolt, plural: bolts}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: nuts.example.com}
    spec:
      <<: {group: example.com, scope: Cluster}
      names: {kind: Nut, plural: nuts}
      versions: [{name: v1, served: yes, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
