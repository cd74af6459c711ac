apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
  annotations:
    skewhunt/format: "1"
    skewhunt/release: "1.25"
    skewhunt/steps: none
    skewhunt/seed: "464090351196305408"
    skewhunt/cause: hidden-pods
spec:
  replicas: 1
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
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app: web
---
apiVersion: v1
kind: Node
metadata:
  name: a0
  labels:
    kubernetes.io/hostname: a0
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
---
apiVersion: v1
kind: Node
metadata:
  name: b1
  labels:
    kubernetes.io/hostname: b1
    topology.kubernetes.io/zone: b
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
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
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
