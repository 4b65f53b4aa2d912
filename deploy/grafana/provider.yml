apiVersion: 1
providers:
  - name: Likemine
    options:
      path: /etc/grafana/dashboards
