# One pod a GPU. Needs the secret relightd-tokens and the volume claim scenes; see docs/deploy.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: relightd
spec:
  replicas: 1
  strategy:
    # An extra pod would wait for a GPU that only an old one can give up.
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: relightd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: relightd
    spec:
      automountServiceAccountToken: false
      # Else the service's own variables would land among the daemon's RELIGHTD_ ones.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: relightd
          image: relightd:0.2.0
          args: [serve, --device, gpu, --token-file, /etc/relightd/tokens, /scenes]
          env:
            - name: XDG_CACHE_HOME
              value: /cache
          ports:
            - name: http
              containerPort: 8470
          resources:
            requests:
              cpu: "4"
              memory: 4Gi
            limits:
              memory: 16Gi
              nvidia.com/gpu: 1
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Keeps serving until the service has stopped sending requests here.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: scenes, mountPath: /scenes, readOnly: true}
            - {name: tokens, mountPath: /etc/relightd, readOnly: true}
            - {name: cache, mountPath: /cache}
      volumes:
        - name: scenes
          # Read-only here too, or fsGroup would change the group of every scene file.
          persistentVolumeClaim: {claimName: scenes, readOnly: true}
        - name: tokens
          secret: {secretName: relightd-tokens, defaultMode: 288} # 0440
        - name: cache
          emptyDir: {sizeLimit: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: relightd
spec:
  selector:
    app.kubernetes.io/name: relightd
  ports:
    - name: http
      port: 8470
      targetPort: http
