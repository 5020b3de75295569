title: ingress-nginx
purpose: Routed requests from outside to the cluster's Services.
category: ingress
retired:
  why: The Kubernetes project retired ingress-nginx, and it has had no fixes since March 2026.
  successor: traefik
