title: Production
purpose: Ingress, certificates, metrics, alerts and reports of failing nodes. Add storage, logs and backups yourself, since they need your accounts.
category: preset
needs: [metrics-server, prometheus, node-problem-detector, traefik, cert-manager]
