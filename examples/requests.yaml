# Three pods use an eighth of their 1Gi limit. Why does the autoscaler say 84%?
#
#   skewhunt explain examples/requests.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: app
        image: example.com/api:1
        resources:
          requests: {cpu: 100m, memory: 150Mi}
          limits: {memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  minReplicas: 2
  maxReplicas: 5
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 80}
  - type: Resource
    resource:
      name: memory
      target: {type: Utilization, averageUtilization: 80}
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
kind: Pod
metadata:
  name: api-0
  labels: {app: api}
  creationTimestamp: "2026-01-01T09:00:00Z"
spec:
  nodeName: a0
  containers:
  - name: app
    image: example.com/api:1
    resources:
      requests: {cpu: 100m, memory: 150Mi}
      limits: {memory: 1Gi}
status:
  phase: Running
  startTime: "2026-01-01T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T09:00:00Z"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: api-0}
timestamp: "2026-01-01T12:00:00Z"
window: 30s
containers:
- {name: app, usage: {cpu: 5m, memory: 145Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: api-1
  labels: {app: api}
  creationTimestamp: "2026-01-01T09:00:00Z"
spec:
  nodeName: a0
  containers:
  - name: app
    image: example.com/api:1
    resources:
      requests: {cpu: 100m, memory: 150Mi}
      limits: {memory: 1Gi}
status:
  phase: Running
  startTime: "2026-01-01T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T09:00:00Z"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: api-1}
timestamp: "2026-01-01T12:00:00Z"
window: 30s
containers:
- {name: app, usage: {cpu: 5m, memory: 118Mi}}
---
apiVersion: v1
kind: Pod
metadata:
  name: api-2
  labels: {app: api}
  creationTimestamp: "2026-01-01T09:00:00Z"
spec:
  nodeName: a0
  containers:
  - name: app
    image: example.com/api:1
    resources:
      requests: {cpu: 100m, memory: 150Mi}
      limits: {memory: 1Gi}
status:
  phase: Running
  startTime: "2026-01-01T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T09:00:00Z"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: api-2}
timestamp: "2026-01-01T12:00:00Z"
window: 30s
containers:
- {name: app, usage: {cpu: 5m, memory: 115Mi}}
