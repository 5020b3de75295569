title: Promtail
purpose: Sent the pods' logs to Loki.
category: logging
retired:
  why: Grafana ended its support for Promtail on 2 March 2026.
  successor: alloy
