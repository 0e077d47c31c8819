# Alerts for the jobs of prometheus.yml. "critical" means that work has stopped or soon will.
groups:
  - name: weft-resourcemanagers
    rules:
      - alert: WeftNoLeader
        # By "up", since ResourceManagers that are all down have no metrics of their own.
        expr: group by (cluster) (up{job="weft-resourcemanagers"}) unless on (cluster) weft_rm_leader == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No ResourceManager leads, so nothing new starts. Read their logs, and check ZooKeeper.

      - alert: WeftLeaderStuck
        # A leader leaves out the cluster's metrics while its event loop does not answer.
        expr: weft_rm_leader == 1 unless weft_rm_epoch
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The leader {{ $labels.instance }} handles no events. Take a thread dump, and restart it.

      - alert: WeftLeaderFlapping
        expr: max by (cluster) (weft_rm_epoch) - min by (cluster) (min_over_time(weft_rm_epoch[30m])) > 3
        labels: {severity: warning}
        annotations:
          summary: The lead changed {{ $value }} times in 30 minutes. Look for long pauses and a slow ZooKeeper.

      - alert: WeftStoreSlow
        expr: histogram_quantile(0.99, rate(weft_rm_store_latency_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Writes to ZooKeeper take up to {{ $value | humanizeDuration }}. Check its disks.

      - alert: WeftEventLoopSlow
        expr: histogram_quantile(0.99, rate(weft_rm_event_loop_lag_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests wait up to {{ $value | humanizeDuration }} at {{ $labels.instance }}. Check its CPU and heap.

  - name: weft-nodes
    rules:
      - alert: WeftManyNodesInTrouble
        expr: |
          sum by (cluster) (weft_rm_nodes_in_trouble)
            / sum by (cluster) (weft_rm_nodes{state=~"running|unhealthy|decommissioning"}) > 0.25
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the nodes take no work. 'weft node -list -all' says why."

      - alert: WeftNoNodes
        expr: max by (cluster) (weft_rm_nodes{state="running"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No node takes work. 'weft node -list -all' says why.

      - alert: WeftNodeUnhealthy
        expr: weft_nm_healthy == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} takes no work. 'weft node -status {{ $labels.node }}' says why."

      - alert: WeftNodesLost
        # A lost node stays listed for a week, so this looks at the rise.
        expr: |
          max by (cluster) (weft_rm_nodes{state="lost"})
            - min by (cluster) (min_over_time(weft_rm_nodes{state="lost"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Nodes lost in the last hour: {{ $value }}. 'weft node -list -states LOST' names them."

      - alert: WeftNodeFailsLaunches
        expr: |
          sum without (reason) (increase(weft_nm_containers_ended_total{reason=~"launch_failed|localization_failed"}[30m]))
            > clamp_min(sum without (reason) (increase(weft_nm_containers_ended_total[30m])) / 2, 10)
        labels: {severity: warning}
        annotations:
          summary: Most containers fail to start on {{ $labels.node }}. Read its log, and their diagnostics.

  - name: weft-work
    rules:
      - alert: WeftQueueStarved
        # Half, since a queue that is nearly at its guarantee may just have no room for one more.
        expr: |
          weft_queue_pending_memory_bytes > 0
            and weft_queue_used_memory_bytes < weft_queue_guaranteed_memory_bytes / 2
            and weft_queue_used_vcores < weft_queue_guaranteed_vcores / 2
            and on (cluster, queue) weft_queue_leaf == 1
            unless (weft_queue_pending_gpus > 0 and weft_queue_used_gpus >= weft_queue_guaranteed_gpus / 2)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} waits with under half of its guarantee. 'weft why' on one of its applications says why."

      - alert: WeftApplicationsFailing
        # A new leader's totals start with the applications that it finds in the store.
        expr: |
          sum without (status) (increase(weft_rm_application_results_total{status="failed"}[30m]))
            > clamp_min(sum without (status) (increase(weft_rm_application_results_total[30m])) / 2, 10)
            and weft_rm_epoch == weft_rm_epoch offset 35m
        labels: {severity: warning}
        annotations:
          summary: Most applications fail. 'weft application -list -appStates FINISHED,FAILED' lists them.

      - alert: WeftApplicationLimitNear
        expr: sum without (state) (weft_rm_applications) / weft_rm_max_live_applications > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Applications will soon be refused. Find who submits them, or raise weft.resourcemanager.max-live-applications.

      - alert: WeftMemoryIdleWhileWorkWaits
        expr: |
          sum by (cluster) (weft_nm_used_memory_bytes) / sum by (cluster) (weft_nm_allocated_memory_bytes) < 0.25
            and max by (cluster) (weft_rm_allocated_memory_bytes / weft_rm_capacity_memory_bytes) > 0.8
            and max by (cluster) (weft_queue_pending_containers{queue="root"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: The cluster is full, but containers use {{ $value | humanizePercentage }} of their memory. 'weft usage' says whose.

  - name: weft-daemons
    rules:
      - alert: WeftDaemonUnreachable
        # A dead node is lost after ten minutes, and is then not scraped.
        expr: up{job=~"weft-.+"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot scrape {{ $labels.instance }}. Its Targets page says why.

      - alert: WeftDaemonRestarting
        expr: changes(process_start_time_seconds{job=~"weft-.+"}[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} restarted {{ $value }} times in 30 minutes. Read its log."

      - alert: WeftDaemonLogsErrors
        # The second part is for errors at start-up, which come before the first scrape.
        expr: |
          increase(weft_log_messages_total{level="error"}[30m]) > 0
            or (weft_log_messages_total{level="error"} > 0
              and ignoring (level) time() - process_start_time_seconds < 1800)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has logged an error, such as a bad queue file or a damaged record. Read its log."

      - alert: WeftHeapNearlyFull
        expr: jvm_memory_used_bytes{job=~"weft-.+", area="heap"} / jvm_memory_max_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The heap of {{ $labels.instance }} is nearly full. Raise -Xmx in WEFT_OPTS.

      - alert: WeftFileDescriptorsRunningOut
        expr: process_open_fds{job=~"weft-.+"} / process_max_fds > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its file descriptors. Raise its limit."

      - alert: WeftCredentialsExpiring
        # One alert for all, since a cluster's credentials are usually issued together.
        expr: min by (cluster, kind) (weft_credentials_expiry_timestamp_seconds) - time() < 30 * 86400
        labels: {severity: warning}
        annotations:
          summary: &expiring A {{ $labels.kind }} expires in {{ $value | humanizeDuration }}. Issue another with 'weft credentials'.

      - alert: WeftCredentialsExpiring
        expr: min by (cluster, kind) (weft_credentials_expiry_timestamp_seconds) - time() < 3 * 86400
        labels: {severity: critical}
        annotations:
          summary: *expiring
