apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
  annotations:
    skewhunt/format: "1"
    skewhunt/release: "1.18"
    skewhunt/steps: none
    skewhunt/seed: "14299654048081263970"
    skewhunt/cause: within-max-skew
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - name: app
        image: example.com/web:1
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
      topologySpreadConstraints:
      - maxSkew: 2
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: DoNotSchedule
        labelSelector:
          matchLabels:
            app: web
---
apiVersion: v1
kind: Node
metadata:
  name: c0
  labels:
    kubernetes.io/hostname: c0
    topology.kubernetes.io/zone: c
status:
  allocatable:
    cpu: "16"
    memory: 64Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
---
apiVersion: v1
kind: Node
metadata:
  name: c1
  labels:
    kubernetes.io/hostname: c1
    topology.kubernetes.io/zone: c
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
