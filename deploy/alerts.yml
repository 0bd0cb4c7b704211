# Prometheus alert rules. They expect each node to be scraped directly, under the job "hongbao".
# Every node reports the same journal, backlog, holds and frozen packets, so those take the max.
groups:
  - name: hongbao
    rules:
      - alert: HongbaoDatabaseWentBack
        expr: max(hongbao_rolled_back) == 1
        labels: {severity: page}
        annotations:
          summary: The database went back in time, so nothing is won, spent or refunded. Follow docs/recovery.md.

      - alert: HongbaoPacketsInDoubt
        expr: max(hongbao_doubtful_packets) > 0 and max(hongbao_rolled_back) == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The hold is over, but some packets are still in doubt. `hongbao recover --complete` releases them.

      - alert: HongbaoPacketFrozen
        expr: max(hongbao_frozen_packets - hongbao_doubtful_packets) > 0
        labels: {severity: page}
        annotations:
          summary: A packet's wins conflict, and its money is held. Run `hongbao frozen`.

      - alert: HongbaoNoNode
        expr: absent(up{job="hongbao"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No node answers, so nothing is grabbed, settled or refunded.

      - alert: HongbaoNodeDown
        expr: up{job="hongbao"} == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: HongbaoStoreDown
        expr: hongbao_store_up == 0
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot reach its {{ $labels.store }}, so grabs get 503."

      - alert: HongbaoBreakerOpening
        expr: avg_over_time(hongbao_breaker_open[5m]) > 0.2
        labels: {severity: ticket}
        annotations:
          summary: "Calls from {{ $labels.instance }} to its {{ $labels.store }} keep failing."

      - alert: HongbaoSettlementBehind
        expr: max(hongbao_journal_age_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Wins wait over a minute in the journal. They are safe, but not spendable; look for a slow or locked database.

      # Under steady load some wins are always unwritten, but their number falls now and then. resets counts the falls.
      - alert: HongbaoWalletsUnwritten
        expr: max(min_over_time(hongbao_unwritten_wins[5m])) > 0 and max(resets(hongbao_unwritten_wins[5m])) == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Wins are not being written to their wallets' rows. They are safe; look for a lock on hb_wallets or hb_buckets.

      # Nodes write wallets as fast as they can from half of --max-backlog on. If you change that flag, change this number.
      - alert: HongbaoBacklogNearlyFull
        expr: max(hongbao_unwritten_wins) > 4000000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Unwritten wins stay above 80% of --max-backlog. From 90% on, grabs of large packets get 503, and at 100% all do.

      - alert: HongbaoRequestsFailing
        expr: >-
          sum(rate(hongbao_errors_total{code="unavailable"}[5m])) / sum(rate(hongbao_request_seconds_count[5m])) > 0.01
          or sum(rate(hongbao_grabs_total{outcome="unavailable"}[5m])) / sum(rate(hongbao_grabs_total[5m])) > 0.01
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Over 1% of requests or grabs are answered with unavailable.

      - alert: HongbaoGrabsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(hongbao_request_seconds_bucket{operation=~"grabPacket|catchDrop|grabBatch"}[5m]))) > 0.5
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: One grab in a hundred takes over half a second.

      - alert: HongbaoPoolsKeepReloading
        expr: sum(rate(hongbao_pool_reloads_total[2m])) > 0.2
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Pools keep being lost. Redis may be evicting, or the nodes may not share one Redis.

      - alert: HongbaoHeld
        expr: max(hongbao_held) == 1 and max(hongbao_rolled_back) == 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Grabs, refunds and events are still held. `hongbao resume` ends that.

      - alert: HongbaoClockOff
        expr: abs(hongbao_clock_offset_seconds) > 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "The clocks of {{ $labels.instance }} and the database differ. The database's counts."

      - alert: HongbaoSinkFailing
        expr: max by (sink) (hongbao_sink_failures) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "Events are not reaching {{ $labels.sink }}. They are kept; GET /v1/sinks has the error."

      - alert: HongbaoSinkBehind
        expr: min_over_time(hongbao_sink_backlog[15m]) > 10000
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.sink }} is not keeping up, or no node delivers to it."
