# Two autoscalers, in two API versions, on one Deployment. What do they do, and what changes on an upgrade?
#
#   skewhunt explain examples/two-autoscalers/app.yaml --release 1.20 --against 1.34 \
#     --steps load=examples/two-autoscalers/load.csv
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: app
        image: example.com/shop:1
        resources:
          requests: {cpu: 200m, memory: 128Mi}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata:
  name: first
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 1
  maxReplicas: 10
  metrics:
  - type: Resource
    resource: {name: cpu, targetAverageUtilization: 50}
---
apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata:
  name: second
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 1
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
---
apiVersion: v1
kind: Node
metadata:
  name: a0
  labels: {kubernetes.io/hostname: a0, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: b0
  labels: {kubernetes.io/hostname: b0, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: c0
  labels: {kubernetes.io/hostname: c0, topology.kubernetes.io/zone: c}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
