# An application as it was written for Kubernetes 1.20: scripts/demo --kubernetes-version 1.34 old-app.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  greeting: Grüß Gott
---
apiVersion: batch/v1beta1
kind: CronJob
metadata:
  name: report
  namespace: shop
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: front
  namespace: shop
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata:
  name: restricted
