# One hunt as an Indexed Job, for Kubernetes 1.29 or later. Pod i takes shard i. One that is evicted is replaced,
# and goes on from its checkpoint on the shared volume. docs/nightly.md has the commands.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: skewhunt-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: skewhunt-hunt
spec:
  completionMode: Indexed
  completions: 4 # Keep SHARDS the same.
  parallelism: 4
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # A broken theorem or a bad flag would only happen again.
      - action: FailIndex
        onExitCodes: {containerName: hunt, operator: In, values: [1, 2]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: skewhunt-results}
      containers:
        - name: hunt
          image: skewhunt # Where you pushed deploy/Containerfile's image.
          workingDir: /results
          env:
            - {name: SHARDS, value: "4"}
            - {name: RELEASE, value: "1.34"}
            - {name: CASES, value: "100000000"}
            - {name: SEED, value: "0"}
          # A hunt that is asked to stop saves and exits 0, which would count as a finished shard.
          command:
            - sh
            - -c
            - |
              trap 'kill $!; wait; exit 143' TERM
              skewhunt hunt --release "$RELEASE" --cases "$CASES" --seed "$SEED" --no-shrink \
                --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out "hunt/$JOB_COMPLETION_INDEX" &
              wait $!
          resources:
            requests: {cpu: "4", memory: 512Mi}
            limits: {cpu: "4", memory: 2Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
