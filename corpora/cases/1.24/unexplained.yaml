apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web
  namespace: default
  annotations:
    skewhunt/format: "1"
    skewhunt/release: "1.24"
    skewhunt/steps: drain=d0,scale=4,rollout
    skewhunt/seed: "35562"
    skewhunt/cause: unexplained
spec:
  replicas: 6
  selector:
    matchLabels:
      app: web
  serviceName: web
  podManagementPolicy: Parallel
  volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
  template:
    metadata:
      labels:
        app: web
        tier: front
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
        whenUnsatisfiable: DoNotSchedule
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
    topology.kubernetes.io/zone: a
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
  name: b0
  labels:
    kubernetes.io/hostname: b0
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
  images:
  - names:
    - example.com/web:1
    sizeBytes: 838860800
---
apiVersion: v1
kind: Node
metadata:
  name: d0
  labels:
    kubernetes.io/hostname: d0
    topology.kubernetes.io/zone: d
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  conditions:
  - type: Ready
    status: "True"
  images:
  - names:
    - example.com/web:1
    sizeBytes: 838860800
