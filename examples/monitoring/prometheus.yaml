# Scrapes one replica with a token from its --metrics-token-file. List every replica, or discover them.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - alerts.yaml
scrape_configs:
  - job_name: caproute
    # Write https where the server serves TLS.
    scheme: http
    # Keeps caproute's namespace label where discovery adds one of the same name.
    honor_labels: true
    authorization:
      # One token. Prometheus reads the file for each scrape.
      credentials_file: metrics-token
    static_configs:
      - targets: ["127.0.0.1:8080"]
