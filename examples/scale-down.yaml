# A workload prefers the spot pool, but its four old pods sit on the other one. Will it ever migrate?
#
#   skewhunt explain examples/scale-down.yaml --steps scale=6,scale=4,repeat=20 --orders
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 4
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
      - name: app
        image: example.com/worker:1
        resources:
          requests: {cpu: 500m, memory: 1Gi}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions:
              - {key: example.com/pool, operator: In, values: [spot]}
---
apiVersion: v1
kind: Node
metadata:
  name: on-demand-0
  labels: {kubernetes.io/hostname: on-demand-0, topology.kubernetes.io/zone: a, example.com/pool: on-demand}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: on-demand-1
  labels: {kubernetes.io/hostname: on-demand-1, topology.kubernetes.io/zone: b, example.com/pool: on-demand}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: on-demand-2
  labels: {kubernetes.io/hostname: on-demand-2, topology.kubernetes.io/zone: a, example.com/pool: on-demand}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: on-demand-3
  labels: {kubernetes.io/hostname: on-demand-3, topology.kubernetes.io/zone: b, example.com/pool: on-demand}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: spot-0
  labels: {kubernetes.io/hostname: spot-0, topology.kubernetes.io/zone: a, example.com/pool: spot}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: spot-1
  labels: {kubernetes.io/hostname: spot-1, topology.kubernetes.io/zone: b, example.com/pool: spot}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: spot-2
  labels: {kubernetes.io/hostname: spot-2, topology.kubernetes.io/zone: a, example.com/pool: spot}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: spot-3
  labels: {kubernetes.io/hostname: spot-3, topology.kubernetes.io/zone: b, example.com/pool: spot}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-old-0
  labels: {app: worker, pod-template-hash: old}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-old, controller: true}]
  creationTimestamp: "2026-01-01T09:00:00Z"
spec:
  nodeName: on-demand-0
  containers:
  - name: app
    image: example.com/worker:1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
          - {key: example.com/pool, operator: In, values: [spot]}
status:
  phase: Running
  startTime: "2026-01-01T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-01T09:00:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-old-1
  labels: {app: worker, pod-template-hash: old}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-old, controller: true}]
  creationTimestamp: "2026-01-02T09:00:00Z"
spec:
  nodeName: on-demand-1
  containers:
  - name: app
    image: example.com/worker:1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
          - {key: example.com/pool, operator: In, values: [spot]}
status:
  phase: Running
  startTime: "2026-01-02T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-02T09:00:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-old-2
  labels: {app: worker, pod-template-hash: old}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-old, controller: true}]
  creationTimestamp: "2026-01-03T09:00:00Z"
spec:
  nodeName: on-demand-2
  containers:
  - name: app
    image: example.com/worker:1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
          - {key: example.com/pool, operator: In, values: [spot]}
status:
  phase: Running
  startTime: "2026-01-03T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-03T09:00:00Z"}
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-old-3
  labels: {app: worker, pod-template-hash: old}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-old, controller: true}]
  creationTimestamp: "2026-01-04T09:00:00Z"
spec:
  nodeName: on-demand-3
  containers:
  - name: app
    image: example.com/worker:1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
          - {key: example.com/pool, operator: In, values: [spot]}
status:
  phase: Running
  startTime: "2026-01-04T09:00:00Z"
  conditions:
  - {type: Ready, status: "True", lastTransitionTime: "2026-01-04T09:00:00Z"}
