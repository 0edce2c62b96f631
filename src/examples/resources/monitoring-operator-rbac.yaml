# All that the operator needs. Install it in the namespace that the operator watches.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: monitoring-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: monitoring-operator
rules:
  - apiGroups: [example.com]
    resources: [monitoredservices]
    verbs: [list, watch, patch]
  - apiGroups: [example.com]
    resources: [monitoredservices/status]
    verbs: [patch]
  # A server-side apply that makes an object needs both patch and create.
  - apiGroups: [monitoring.example.com]
    resources: [servicemonitors]
    verbs: [list, watch, patch, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: monitoring-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: monitoring-operator}
subjects:
  - {kind: ServiceAccount, name: monitoring-operator}
