---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  generation: 1
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: "2027-01-02T01:58:41Z"
  name: widgets.example.com
  resourceVersion: "204"
  uid: e1d3c454-3357-4b66-b6ef-df2485350159
spec:
  conversion:
    strategy: None
  group: example.com
  names:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              size:
                type: integer
            type: object
        type: object
    served: true
    storage: true
status:
  acceptedNames:
    kind: Widget
    listKind: WidgetList
    plural: widgets
    singular: widget
  conditions:
  - lastTransitionTime: "2027-01-02T01:58:41Z"
    message: no conflicts found
    reason: NoConflicts
    status: "True"
    type: NamesAccepted
  - lastTransitionTime: "2027-01-02T01:58:41Z"
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: "True"
    type: Established
  storedVersions:
  - v1
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
    kubernetes.io/metadata.name: shop-front
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  name: shop-front
  resourceVersion: "202"
  uid: 1e64efc4-49c8-4659-b2a0-cfaf00340197
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
    kubernetes.io/metadata.name: shop-back
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  name: shop-back
  resourceVersion: "203"
  uid: bc6912e7-33d9-4245-b85c-cc5c47ae497b
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  generation: 1
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"web"}:
                .: {}
                f:image: {}
                f:name: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  name: web
  namespace: shop-front
  resourceVersion: "208"
  uid: 4bba6618-f0cd-403d-ab09-703ba30b69b4
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: nginx
        imagePullPolicy: Always
        name: web
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status: {}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  generation: 1
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
      f:spec:
        f:size: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  name: blue
  namespace: shop-front
  resourceVersion: "206"
  uid: b1bbf632-4c75-4081-9683-89b74910056e
spec:
  size: 3
---
apiVersion: example.com/v1
kind: Widget
metadata:
  creationTimestamp: "2027-01-02T01:58:41Z"
  generation: 1
  labels:
    applyset.kubernetes.io/part-of: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:applyset.kubernetes.io/part-of: {}
      f:spec:
        f:size: {}
    manager: restmapper
    operation: Apply
    time: "2027-01-02T01:58:41Z"
  name: red
  namespace: shop-back
  resourceVersion: "207"
  uid: b93015ff-0b13-435f-8d1c-69f19a4e786b
spec:
  size: 5
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    applyset.kubernetes.io/additional-namespaces: shop-back,shop-front
    applyset.kubernetes.io/contains-group-kinds: CustomResourceDefinition.apiextensions.k8s.io,Deployment.apps,Namespace,Widget.example.com
    applyset.kubernetes.io/tooling: restmapper/v0.3.0
  creationTimestamp: "2027-01-02T01:58:41Z"
  labels:
    applyset.kubernetes.io/id: applyset-eJnHvE2GWb1x7cuOigFbmWy6kz3rLjS9N8VMrZGS2Os-v1
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:applyset.kubernetes.io/additional-namespaces: {}
          f:applyset.kubernetes.io/contains-group-kinds: {}
          f:applyset.kubernetes.io/tooling: {}
        f:labels:
          .: {}
          f:applyset.kubernetes.io/id: {}
    manager: restmapper
    operation: Update
    time: "2027-01-02T01:58:41Z"
  name: shop
  namespace: default
  resourceVersion: "205"
  uid: e11e5e88-ca44-47ec-957e-fc41282f0413
