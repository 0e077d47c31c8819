# Scrapes one weft cluster. Put your ResourceManagers' names here, and prometheus.token and ca.pem
# beside this file. The alerts and the dashboard rely on the two jobs' names, and tell clusters
# apart by the label "cluster".
global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: weft-resourcemanagers
    scheme: https
    authorization: &token {type: Bearer, credentials_file: prometheus.token}
    tls_config: &tls {ca_file: ca.pem}
    relabel_configs: &cluster [{target_label: cluster, replacement: weft}]
    static_configs: [{targets: [rm1.example.org:8090, rm2.example.org:8090]}]

  - job_name: weft-nodes
    scheme: https
    authorization: *token
    tls_config: *tls
    relabel_configs: *cluster
    http_sd_configs:  # one for each ResourceManager, since only the leader lists the nodes
      - {url: "https://rm1.example.org:8090/metrics/nodes", authorization: *token, tls_config: *tls}
      - {url: "https://rm2.example.org:8090/metrics/nodes", authorization: *token, tls_config: *tls}
