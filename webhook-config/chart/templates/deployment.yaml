{{- if lt (list .Values.webhook.port .Values.metrics.port .Values.health.port | toStrings | uniq | len) 3 }}
{{- fail "webhook.port, metrics.port and health.port must differ" }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElect) }}
{{- fail "without leaderElect every replica would reconcile: set leaderElect=true or replicas=1" }}
{{- end }}
{{- $webhook := include "usher.hasWebhook" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "usher.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      {{- /* A new pod cannot share its ports with an old one, so with no spare node the old one must go first. */}}
      maxUnavailable: {{ if .Values.hostNetwork }}1{{ else }}0{{ end }}
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "usher.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: kube-usher
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # Flags are also read from USHER_* variables, which a neighbouring Service's links must not set.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "usher.selector" $ | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - name: usher
          image: {{ include "usher.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "usher.args" . | nindent 12 }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            {{- if $webhook }}
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
            {{- end }}
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
            - name: health
              containerPort: {{ .Values.health.port }}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 3
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if or $webhook .Values.extraVolumes }}
          volumeMounts:
            {{- if $webhook }}
            # No subPath: the kubelet would never bring in a renewed Secret.
            - name: certificate
              mountPath: {{ .Values.webhook.certPath | quote }}
              readOnly: true
            {{- if .Values.webhook.clientCA }}
            - name: client-ca
              mountPath: /etc/usher-client-ca
              readOnly: true
            {{- end }}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        {{- if $webhook }}
        - name: certificate
          secret:
            secretName: {{ include "usher.secretName" . | quote }}
        {{- if .Values.webhook.clientCA }}
        - name: client-ca
          configMap:
            name: kube-usher-client-ca
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
