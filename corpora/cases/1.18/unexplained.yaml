apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
  annotations:
    skewhunt/format: "1"
    skewhunt/release: "1.18"
    skewhunt/steps: drain=a2
    skewhunt/seed: "15286848271318490116"
    skewhunt/cause: unexplained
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
  name: a1
  labels:
    kubernetes.io/hostname: a1
    topology.kubernetes.io/zone: a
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
  name: a2
  labels:
    kubernetes.io/hostname: a2
    topology.kubernetes.io/zone: a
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
  name: a3
  labels:
    kubernetes.io/hostname: a3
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
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: default
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: web
---
apiVersion: v1
kind: Pod
metadata:
  name: resident-0
  namespace: default
  labels:
    app: load
spec:
  containers:
  - name: app
    image: example.com/other:1
    resources:
      requests:
        cpu: "1"
        memory: 8Gi
  nodeName: a1
status:
  phase: Running
  conditions:
  - type: Ready
    status: "True"
