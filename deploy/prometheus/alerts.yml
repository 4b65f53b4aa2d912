groups:
  - name: likemine
    rules:
      - alert: LikemineGatewayDown
        expr: absent(likemine_service_up{service="gateway"})
        for: 1m
        labels: { severity: critical }
        annotations: { summary: No gateway answers. }
      - alert: LikemineCannotSearch
        expr: max by (service) (likemine_service_up{service=~"database|redis"}) == 0 or max by (queue) (likemine_queue_workers{queue="scoring"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Searches fail, since {{ $labels.service }}{{ $labels.queue }} is down." }
      - alert: LikemineWorkerMissing
        expr: max by (queue) (likemine_queue_workers{queue!="scoring"}) == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The {{ $labels.queue }} queue has no worker." }
      - alert: LikemineSearchesWait
        expr: max(likemine_queue_oldest_wait_seconds{queue="scoring"}) > 5
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Searches wait for over 5 seconds. Add scoring workers. }
      - alert: LikemineServerErrors
        expr: sum(rate(likemine_request_seconds_count{status=~"5..",route!="/readyz"}[5m])) / sum(rate(likemine_request_seconds_count[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Over 5% of requests fail on the server's side. }
      - alert: LikemineJobsCrash
        # A count appears with its first job, which `increase` does not see.
        expr: >-
          count by (kind, outcome) (
            likemine_job_seconds_count{outcome=~"internal-error|damaged-snapshot|unreadable-source|unavailable"}
            unless likemine_job_seconds_count == likemine_job_seconds_count offset 15m
          )
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.kind }} jobs end with {{ $labels.outcome }}." }
      - alert: LikemineWorkersDie
        expr: sum(increase(likemine_rescued_jobs_total{cause="lease-lapsed"}[15m])) > 2
        labels: { severity: warning }
        annotations: { summary: Workers keep dying in the middle of jobs. Check their memory. }
      - alert: LikemineSourceStale
        expr: max by (source_id) (likemine_source_stale) == 1
        for: 1h
        labels: { severity: info }
        annotations: { summary: "Source {{ $labels.source_id }} is stale. Compute it again." }
      - alert: LikemineDiskLow
        expr: min(likemine_home_free_bytes) < 10e9
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Under 10 GB are free for snapshots. }
