title: NGINX, internal
purpose: Routed requests from a private network to the cluster's Services, with ingress-nginx.
category: ingress
retired:
  why: The Kubernetes project retired ingress-nginx, and it has had no fixes since March 2026.
  successor: traefik-internal
