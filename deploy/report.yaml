# Merges the shards of hunt.yaml's Job. The summary is its log, and the files are in report/ on the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: skewhunt-report
spec:
  backoffLimit: 0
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
        - name: report
          image: skewhunt # The same image as the hunt's.
          workingDir: /results
          args: [report, hunt, --baseline, /usr/local/share/skewhunt, --history, history.json, --out, report]
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
