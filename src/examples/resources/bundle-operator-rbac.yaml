# All that the operator needs. Install it in the namespace that the operator watches.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bundle-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bundle-operator
rules:
  - apiGroups: [example.com]
    resources: [bundles]
    verbs: [get, list, watch, patch]
  - apiGroups: [example.com]
    resources: [bundles/status]
    verbs: [patch]
  # The kinds that a bundle may have. A cluster-scoped one needs these verbs in a ClusterRole.
  - apiGroups: ["", networking.k8s.io]
    resources: [configmaps, networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bundle-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: bundle-operator}
subjects:
  - {kind: ServiceAccount, name: bundle-operator}
