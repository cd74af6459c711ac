apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
  annotations:
    skewhunt/format: "1"
    skewhunt/release: "1.34"
    skewhunt/steps: none
    skewhunt/seed: "8802913172048710942"
    skewhunt/cause: loose-max-skew
spec:
  replicas: 4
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
      - maxSkew: 3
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
  name: b2
  labels:
    kubernetes.io/hostname: b2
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
        cpu: 500m
        memory: 4Gi
  nodeName: b0
status:
  phase: Running
  conditions:
  - type: Ready
    status: "True"
---
apiVersion: v1
kind: Pod
metadata:
  name: resident-1
  namespace: default
  labels:
    app: load
spec:
  containers:
  - name: app
    image: example.com/other:1
    resources:
      requests:
        cpu: 500m
        memory: 4Gi
  nodeName: b0
status:
  phase: Running
  conditions:
  - type: Ready
    status: "True"
---
apiVersion: v1
kind: Pod
metadata:
  name: resident-2
  namespace: default
  labels:
    app: load
spec:
  containers:
  - name: app
    image: example.com/other:1
    resources:
      requests:
        cpu: 500m
        memory: 4Gi
  nodeName: b0
status:
  phase: Running
  conditions:
  - type: Ready
    status: "True"
---
apiVersion: v1
kind: Pod
metadata:
  name: resident-3
  namespace: default
  labels:
    app: load
spec:
  containers:
  - name: app
    image: example.com/other:1
    resources:
      requests:
        cpu: "2"
        memory: 8Gi
  nodeName: b2
status:
  phase: Running
  conditions:
  - type: Ready
    status: "True"
