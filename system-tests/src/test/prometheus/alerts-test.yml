# For promtool, which .ci/monitoring runs. Each test has a cluster or a daemon that must raise its
# alert, beside one that comes close and must not.
rule_files: [../../../../conf/monitoring/alerts.yml]
evaluation_interval: 1m

tests:
  - name: no leader, whether all are down or all stand by
    interval: 1m
    input_series:
      - {series: 'up{cluster="down", job="weft-resourcemanagers", instance="rm1"}', values: 0x20}
      - {series: 'up{cluster="failover", job="weft-resourcemanagers", instance="rm2"}', values: 1x20}
      - {series: 'weft_rm_leader{cluster="failover", instance="rm2"}', values: 1 1 1 0 1 0 0 0}
      - {series: 'up{job="other", instance="db"}', values: 0x20}
    alert_rule_test:
      - alertname: WeftNoLeader
        eval_time: 3m
        exp_alerts:
          - &no_leader
            exp_labels: {cluster: down, severity: critical}
            exp_annotations: &nothing_starts
              summary: No ResourceManager leads, so nothing new starts. Read their logs, and check ZooKeeper.
      - alertname: WeftNoLeader
        eval_time: 7m
        exp_alerts:
          - *no_leader
          - {exp_labels: {cluster: failover, severity: critical}, exp_annotations: *nothing_starts}
      - alertname: WeftDaemonUnreachable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {cluster: down, job: weft-resourcemanagers, instance: rm1, severity: warning}
            exp_annotations: {summary: Prometheus cannot scrape rm1. Its Targets page says why.}

  - name: a leader that is stuck, and a lead that keeps moving
    interval: 1m
    input_series:
      - {series: 'weft_rm_leader{cluster="a", instance="rm1"}', values: 1x10}
      - {series: 'weft_rm_leader{cluster="a", instance="rm2"}', values: 0x10}
      - {series: 'weft_rm_epoch{cluster="a", instance="rm1"}', values: 7 stale 9 stale 11 stale}
      - {series: 'weft_rm_epoch{cluster="a", instance="rm2"}', values: _ 8 stale 10 stale}
      - {series: 'weft_rm_leader{cluster="b", instance="rm3"}', values: 1x10}
      - {series: 'weft_rm_epoch{cluster="b", instance="rm3"}', values: 50 51 52 53x7}
    alert_rule_test:
      - alertname: WeftLeaderFlapping
        eval_time: 4m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning}
            exp_annotations:
              summary: The lead changed 4 times in 30 minutes. Look for long pauses and a slow ZooKeeper.
      - alertname: WeftLeaderStuck
        eval_time: 8m
        exp_alerts:
          - exp_labels: {cluster: a, instance: rm1, severity: critical}
            exp_annotations: {summary: "The leader rm1 handles no events. Take a thread dump, and restart it."}

  - name: slow writes and slow events
    interval: 1m
    input_series:
      - {series: 'weft_rm_store_latency_seconds_bucket{instance="slow", le="0.25"}', values: 0+90x20}
      - {series: 'weft_rm_store_latency_seconds_bucket{instance="slow", le="1.0"}', values: 0+95x20}
      - {series: 'weft_rm_store_latency_seconds_bucket{instance="slow", le="+Inf"}', values: 0+100x20}
      - {series: 'weft_rm_store_latency_seconds_bucket{instance="quick", le="0.25"}', values: 0+100x20}
      - {series: 'weft_rm_store_latency_seconds_bucket{instance="quick", le="+Inf"}', values: 0+100x20}
      - {series: 'weft_rm_event_loop_lag_seconds_bucket{instance="slow", le="5.0"}', values: 0+90x20}
      - {series: 'weft_rm_event_loop_lag_seconds_bucket{instance="slow", le="+Inf"}', values: 0+100x20}
      - {series: 'weft_rm_event_loop_lag_seconds_bucket{instance="quick", le="1.0"}', values: 0+100x20}
      - {series: 'weft_rm_event_loop_lag_seconds_bucket{instance="quick", le="+Inf"}', values: 0+100x20}
    alert_rule_test:
      - alertname: WeftStoreSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: slow, severity: warning}
            exp_annotations: {summary: Writes to ZooKeeper take up to 1s. Check its disks.}
      - alertname: WeftEventLoopSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {instance: slow, severity: warning}
            exp_annotations: {summary: Requests wait up to 5s at slow. Check its CPU and heap.}

  - name: nodes in trouble, and nodes that were lost long ago or just now
    interval: 1m
    input_series:
      - {series: 'weft_rm_nodes{cluster="a", state="running"}', values: 6x80}
      - {series: 'weft_rm_nodes{cluster="a", state="unhealthy"}', values: 4x80}
      - {series: 'weft_rm_nodes{cluster="a", state="lost"}', values: 50x80}
      - {series: 'weft_rm_nodes_in_trouble{cluster="a", trouble="sick"}', values: 2x80}
      - {series: 'weft_rm_nodes_in_trouble{cluster="a", trouble="silent"}', values: 2x80}
      - {series: 'weft_rm_nodes{cluster="b", state="running"}', values: 8x80}
      - {series: 'weft_rm_nodes{cluster="b", state="unhealthy"}', values: 2x80}
      - {series: 'weft_rm_nodes{cluster="b", state="lost"}', values: 1x9 3x70}
      - {series: 'weft_rm_nodes_in_trouble{cluster="b", trouble="sick"}', values: 2x80}
      - {series: 'weft_rm_nodes{cluster="c", state="running"}', values: 0x80}
      - {series: 'weft_nm_healthy{node="n1:1"}', values: 0x80}
      - {series: 'weft_nm_healthy{node="n2:1"}', values: 1x9 0x70}
    alert_rule_test:
      - alertname: WeftManyNodesInTrouble
        eval_time: 15m
        exp_alerts:
          - exp_labels: {cluster: a, severity: critical}
            exp_annotations: {summary: 40% of the nodes take no work. 'weft node -list -all' says why.}
      - alertname: WeftNoNodes
        eval_time: 15m
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical}
            exp_annotations: {summary: No node takes work. 'weft node -list -all' says why.}
      - alertname: WeftNodeUnhealthy
        eval_time: 15m
        exp_alerts:
          - exp_labels: {node: "n1:1", severity: warning}
            exp_annotations: {summary: "n1:1 takes no work. 'weft node -status n1:1' says why."}
      - alertname: WeftNodesLost
        eval_time: 15m
        exp_alerts:
          - exp_labels: {cluster: b, severity: warning}
            exp_annotations: {summary: "Nodes lost in the last hour: 2. 'weft node -list -states LOST' names them."}
      - {alertname: WeftNodesLost, eval_time: 75m}

  - name: failures count only when they are many and most, and not when a new leader recounts them
    interval: 1m
    input_series:
      - {series: 'weft_nm_containers_ended_total{node="broken", reason="launch_failed"}', values: 0+2x40}
      - {series: 'weft_nm_containers_ended_total{node="broken", reason="exited"}', values: 0+1x40}
      - {series: 'weft_nm_containers_ended_total{node="busy", reason="localization_failed"}', values: 0+2x40}
      - {series: 'weft_nm_containers_ended_total{node="busy", reason="exited"}', values: 0+3x40}
      - {series: 'weft_nm_containers_ended_total{node="quiet", reason="launch_failed"}', values: 0x30 5x9}
      - {series: 'weft_rm_application_results_total{cluster="broken", status="failed"}', values: 0+2x40}
      - {series: 'weft_rm_epoch{cluster="broken"}', values: 1x40}
      - {series: 'weft_rm_application_results_total{cluster="busy", status="failed"}', values: 0+2x40}
      - {series: 'weft_rm_application_results_total{cluster="busy", status="succeeded"}', values: 0+3x40}
      - {series: 'weft_rm_epoch{cluster="busy"}', values: 1x40}
      - {series: 'weft_rm_application_results_total{cluster="restarted", status="failed"}', values: 900x30 400x9}
      - {series: 'weft_rm_epoch{cluster="restarted"}', values: 1x30 2x9}
    alert_rule_test:
      - alertname: WeftNodeFailsLaunches
        eval_time: 40m
        exp_alerts:
          - exp_labels: {node: broken, severity: warning}
            exp_annotations: {summary: "Most containers fail to start on broken. Read its log, and their diagnostics."}
      - alertname: WeftApplicationsFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {cluster: broken, severity: warning}
            exp_annotations:
              summary: Most applications fail. 'weft application -list -appStates FINISHED,FAILED' lists them.

  - name: a queue that holds its vcores or its GPUs is not starved, and neither is a parent
    interval: 5m
    input_series:
      - {series: 'weft_queue_leaf{queue="starved"}', values: 1x6}
      - {series: 'weft_queue_pending_memory_bytes{queue="starved"}', values: 1x6}
      - {series: 'weft_queue_used_memory_bytes{queue="starved"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_memory_bytes{queue="starved"}', values: 10x6}
      - {series: 'weft_queue_used_vcores{queue="starved"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_vcores{queue="starved"}', values: 10x6}
      - {series: 'weft_queue_leaf{queue="q"}', values: 1x6}
      - {series: 'weft_queue_pending_memory_bytes{queue="q", label="cpu"}', values: 1x6}
      - {series: 'weft_queue_used_memory_bytes{queue="q", label="cpu"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_memory_bytes{queue="q", label="cpu"}', values: 10x6}
      - {series: 'weft_queue_used_vcores{queue="q", label="cpu"}', values: 9x6}
      - {series: 'weft_queue_guaranteed_vcores{queue="q", label="cpu"}', values: 10x6}
      - {series: 'weft_queue_pending_memory_bytes{queue="q", label="gpu"}', values: 1x6}
      - {series: 'weft_queue_used_memory_bytes{queue="q", label="gpu"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_memory_bytes{queue="q", label="gpu"}', values: 10x6}
      - {series: 'weft_queue_used_vcores{queue="q", label="gpu"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_vcores{queue="q", label="gpu"}', values: 10x6}
      - {series: 'weft_queue_pending_gpus{queue="q", label="gpu"}', values: 1x6}
      - {series: 'weft_queue_used_gpus{queue="q", label="gpu"}', values: 8x6}
      - {series: 'weft_queue_guaranteed_gpus{queue="q", label="gpu"}', values: 8x6}
      - {series: 'weft_queue_leaf{queue="root"}', values: 0x6}
      - {series: 'weft_queue_pending_memory_bytes{queue="root"}', values: 1x6}
      - {series: 'weft_queue_used_memory_bytes{queue="root"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_memory_bytes{queue="root"}', values: 10x6}
      - {series: 'weft_queue_used_vcores{queue="root"}', values: 4x6}
      - {series: 'weft_queue_guaranteed_vcores{queue="root"}', values: 10x6}
    alert_rule_test:
      - alertname: WeftQueueStarved
        eval_time: 30m
        exp_alerts:
          - exp_labels: {queue: starved, severity: warning}
            exp_annotations:
              summary: starved waits with under half of its guarantee. 'weft why' on one of its applications says why.

  - name: a cluster that is full of applications and of idle memory
    interval: 5m
    input_series:
      - {series: 'weft_rm_applications{cluster="full", state="accepted"}', values: 60x12}
      - {series: 'weft_rm_applications{cluster="full", state="running"}', values: 35x12}
      - {series: 'weft_rm_max_live_applications{cluster="full"}', values: 100x12}
      - {series: 'weft_nm_used_memory_bytes{cluster="full"}', values: 18x12}
      - {series: 'weft_nm_allocated_memory_bytes{cluster="full"}', values: 90x12}
      - {series: 'weft_rm_allocated_memory_bytes{cluster="full"}', values: 90x12}
      - {series: 'weft_rm_capacity_memory_bytes{cluster="full"}', values: 100x12}
      - {series: 'weft_queue_pending_containers{cluster="full", queue="root"}', values: 3x12}
      - {series: 'weft_rm_applications{cluster="calm", state="running"}', values: 85x12}
      - {series: 'weft_rm_max_live_applications{cluster="calm"}', values: 100x12}
      - {series: 'weft_nm_used_memory_bytes{cluster="calm"}', values: 18x12}
      - {series: 'weft_nm_allocated_memory_bytes{cluster="calm"}', values: 90x12}
      - {series: 'weft_rm_allocated_memory_bytes{cluster="calm"}', values: 90x12}
      - {series: 'weft_rm_capacity_memory_bytes{cluster="calm"}', values: 100x12}
      - {series: 'weft_queue_pending_containers{cluster="calm", queue="root"}', values: 0x12}
    alert_rule_test:
      - alertname: WeftApplicationLimitNear
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: full, severity: warning}
            exp_annotations:
              summary: Applications will soon be refused. Find who submits them, or raise weft.resourcemanager.max-live-applications.
      - alertname: WeftMemoryIdleWhileWorkWaits
        eval_time: 1h
        exp_alerts:
          - exp_labels: {cluster: full, severity: info}
            exp_annotations:
              summary: The cluster is full, but containers use 20% of their memory. 'weft usage' says whose.

  - name: errors at start-up and later, each for half an hour
    interval: 1m
    input_series:
      - {series: 'weft_log_messages_total{instance="early", level="error"}', values: 1x50}
      - {series: 'process_start_time_seconds{instance="early"}', values: 0x50}
      - {series: 'weft_log_messages_total{instance="late", level="error"}', values: 0x39 1x10}
      - {series: 'weft_log_messages_total{instance="late", level="warn"}', values: 0+1x50}
      - {series: 'process_start_time_seconds{instance="late"}', values: 0x50}
    alert_rule_test:
      - alertname: WeftDaemonLogsErrors
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: early, level: error, severity: warning}
            exp_annotations: {summary: "early has logged an error, such as a bad queue file or a damaged record. Read its log."}
      - alertname: WeftDaemonLogsErrors
        eval_time: 45m
        exp_alerts:
          - exp_labels: {instance: late, level: error, severity: warning}
            exp_annotations: {summary: "late has logged an error, such as a bad queue file or a damaged record. Read its log."}

  - name: weft's processes are watched, and other jobs' are not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="weft-nodes", instance="n1"}', values: 0+60x4 240x15}
      - {series: 'process_open_fds{job="weft-nodes", instance="n1"}', values: 90x20}
      - {series: 'process_max_fds{job="weft-nodes", instance="n1"}', values: 100x20}
      - {series: 'jvm_memory_used_bytes{job="weft-nodes", instance="n1", area="heap"}', values: 95x20}
      - {series: 'jvm_memory_max_bytes{job="weft-nodes", instance="n1", area="heap"}', values: 100x20}
      - {series: 'jvm_memory_used_bytes{job="weft-nodes", instance="collected", area="heap"}', values: 95x9 20 95x9}
      - {series: 'jvm_memory_max_bytes{job="weft-nodes", instance="collected", area="heap"}', values: 100x20}
      - {series: 'process_start_time_seconds{job="other"}', values: 0+60x20}
      - {series: 'process_open_fds{job="other"}', values: 90x20}
      - {series: 'process_max_fds{job="other"}', values: 100x20}
    alert_rule_test:
      - alertname: WeftDaemonRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: &n1 {job: weft-nodes, instance: n1, severity: warning}
            exp_annotations: {summary: n1 restarted 4 times in 30 minutes. Read its log.}
      - alertname: WeftFileDescriptorsRunningOut
        eval_time: 20m
        exp_alerts:
          - exp_labels: *n1
            exp_annotations: {summary: n1 uses 90% of its file descriptors. Raise its limit.}
      - alertname: WeftHeapNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {<<: *n1, area: heap}
            exp_annotations: {summary: The heap of n1 is nearly full. Raise -Xmx in WEFT_OPTS.}

  - name: credentials with 2, 20 and 40 days left
    interval: 1m
    input_series:
      - {series: 'weft_credentials_expiry_timestamp_seconds{instance="n1", kind="node_token"}', values: 172800}
      - {series: 'weft_credentials_expiry_timestamp_seconds{instance="n2", kind="node_token"}', values: 1728000}
      - {series: 'weft_credentials_expiry_timestamp_seconds{instance="n1", kind="certificate"}', values: 1728000}
      - {series: 'weft_credentials_expiry_timestamp_seconds{instance="rm1", kind="scraper_token"}', values: 3456000}
    alert_rule_test:
      - alertname: WeftCredentialsExpiring
        eval_time: 0m
        exp_alerts:
          - exp_labels: {kind: certificate, severity: warning}
            exp_annotations: {summary: A certificate expires in 20d 0h 0m 0s. Issue another with 'weft credentials'.}
          - exp_labels: {kind: node_token, severity: warning}
            exp_annotations: &two_days {summary: A node_token expires in 2d 0h 0m 0s. Issue another with 'weft credentials'.}
          - {exp_labels: {kind: node_token, severity: critical}, exp_annotations: *two_days}
