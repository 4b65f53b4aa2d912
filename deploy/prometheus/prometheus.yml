global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: likemine
    # A service's name resolves to each of its containers, so scaling needs no change here.
    dns_sd_configs:
      - names: [gateway, extraction, embedding, scoring, cohort]
        type: A
        port: 8000
