# Three zones of five nodes. a0 is new and empty; the others are a little over a quarter full.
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
  name: a1
  labels: {kubernetes.io/hostname: a1, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a2
  labels: {kubernetes.io/hostname: a2, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a3
  labels: {kubernetes.io/hostname: a3, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: a4
  labels: {kubernetes.io/hostname: a4, topology.kubernetes.io/zone: a}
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
  name: b1
  labels: {kubernetes.io/hostname: b1, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: b2
  labels: {kubernetes.io/hostname: b2, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: b3
  labels: {kubernetes.io/hostname: b3, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: b4
  labels: {kubernetes.io/hostname: b4, topology.kubernetes.io/zone: b}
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
---
apiVersion: v1
kind: Node
metadata:
  name: c1
  labels: {kubernetes.io/hostname: c1, topology.kubernetes.io/zone: c}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: c2
  labels: {kubernetes.io/hostname: c2, topology.kubernetes.io/zone: c}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: c3
  labels: {kubernetes.io/hostname: c3, topology.kubernetes.io/zone: c}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: c4
  labels: {kubernetes.io/hostname: c4, topology.kubernetes.io/zone: c}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
---
apiVersion: v1
kind: Pod
metadata: {name: load-a1}
spec:
  nodeName: a1
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-a2}
spec:
  nodeName: a2
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-a3}
spec:
  nodeName: a3
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-a4}
spec:
  nodeName: a4
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-b0}
spec:
  nodeName: b0
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-b1}
spec:
  nodeName: b1
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-b2}
spec:
  nodeName: b2
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-b3}
spec:
  nodeName: b3
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-b4}
spec:
  nodeName: b4
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-c0}
spec:
  nodeName: c0
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-c1}
spec:
  nodeName: c1
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-c2}
spec:
  nodeName: c2
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-c3}
spec:
  nodeName: c3
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: load-c4}
spec:
  nodeName: c4
  containers:
  - {name: app, image: example.com/load:1, resources: {requests: {cpu: 1200m, memory: 4Gi}}}
