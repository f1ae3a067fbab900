{{/* The arguments of the container, as a YAML list. --namespace is left to the ServiceAccount's mount. */}}
{{- define "usher.args" -}}
{{- $flags := dict
  "features" (join "," .Values.features)
  "metrics-bind-address" (printf ":%d" (int .Values.metrics.port))
  "health-probe-bind-address" (printf ":%d" (int .Values.health.port))
  "allowed-route-annotations" (join "," .Values.allowedRouteAnnotations)
  "allowed-service-types" (join "," .Values.allowedServiceTypes)
}}
{{- if include "usher.hasWebhook" . }}
{{- $_ := set $flags "webhook-bind-address" (printf ":%d" (int .Values.webhook.port)) }}
{{- $_ := set $flags "webhook-cert-path" .Values.webhook.certPath }}
{{- if .Values.webhook.clientCA }}{{ $_ := set $flags "webhook-client-ca" "/etc/usher-client-ca/ca.crt" }}{{ end }}
{{- end }}
{{- $flags = merge $flags (include "usher.privateFlags" . | fromJson) }}
{{- with .Values.extraFields }}
{{- /* The kubelet expands $(NAME) in an argument, so a dollar sign is written as JSON's escape. */}}
{{- $_ := set $flags "extra-fields" (toJson . | replace "$" "\\u0024") }}
{{- end }}
{{- with .Values.generatedLabels }}
{{- $pairs := list }}
{{- range $key, $value := . }}{{ $pairs = append $pairs (printf "%s=%s" $key $value) }}{{ end }}
{{- $_ := set $flags "generated-labels" (join "," $pairs) }}
{{- end }}
{{- range $name := list
  "providersConfigmap" "defaultDialect" "denyAllRange" "defaultRoute" "defaultGateway" "clusterDomain" "ambassadorId"
  "defaultEndpointName" "defaultEndpointNamespace" "managedEndpointName" "managedEndpointNamespace"
  "istioRootNamespace" "shutdownDelay" "watchTimeout" "logLevel" "kubeconfig" "context"
}}
{{- with get $.Values $name }}{{ $_ := set $flags (kebabcase $name) . }}{{ end }}
{{- end -}}
- run
{{- range $flag, $value := $flags }}
- {{ printf "--%s=%s" $flag $value | quote }}
{{- end }}
{{- range $name := list "leaderElect" "traefikSafeNaming" }}
{{- if get $.Values $name }}
- "--{{ kebabcase $name }}"
{{- end }}
{{- end }}
{{- range .Values.extraArgs }}
{{- if hasPrefix "--private-" . }}{{ fail (print "extraArgs has " . ", which the webhook would not follow: set privateByDefault") }}{{ end }}
- {{ quote . }}
{{- end }}
{{- end }}
