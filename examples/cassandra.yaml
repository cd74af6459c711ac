# Seven Cassandra nodes in three racks, one a zone. Would one StatefulSet with spread constraints do the same?
#
#   skewhunt check examples/cassandra.yaml
apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata:
  name: east
spec:
  clusterName: orders
  serverType: cassandra
  serverVersion: "4.1.5"
  size: 7
  resources:
    requests: {cpu: "2", memory: 8Gi}
  storageConfig:
    cassandraDataVolumeClaimSpec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 100Gi}
  racks:
  - name: rack-a
    nodeAffinityLabels: {topology.kubernetes.io/zone: a}
  - name: rack-b
    nodeAffinityLabels: {topology.kubernetes.io/zone: b}
  - name: rack-c
    nodeAffinityLabels: {topology.kubernetes.io/zone: c}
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
