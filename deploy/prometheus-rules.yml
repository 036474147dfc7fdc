# The thresholds are under "alerts" in reprise.yaml, so that status, serve and Prometheus agree.
# Every replica reports the same alerts; max keeps one. Route by the label "owner".
groups:
  - name: reprise
    rules:
      - alert: RepriseDoubleEffect
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="double-effect"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "The provider holds more than one effect for a dossier of flow {{ $labels.flow }}"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/double-effect.md
      - alert: RepriseDossierOverdue
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="dossier-overdue"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "A dossier of flow {{ $labels.flow }} is still open after converge_within"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/dossier-overdue.md
      - alert: RepriseAuthorisationExpiring
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="authorisation-expiring"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "An authorisation of flow {{ $labels.flow }} lapses within a day, and is not captured"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/authorisation-expiring.md
      - alert: RepriseSweepFound
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="sweep-found"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "The last sweep of flow {{ $labels.flow }} found money that no row explains, or failed"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/sweep-found.md
      - alert: RepriseProviderDown
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="provider-down"}) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The provider of flow {{ $labels.flow }} gives no usable answer"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/provider-down.md
      - alert: RepriseOutboxAgeing
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="outbox-ageing"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "An event of flow {{ $labels.flow }} has been undelivered for too long"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/outbox-ageing.md
      - alert: RepriseDuplicatesRising
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="duplicates-rising"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Flow {{ $labels.flow }} gets many more duplicates than usual"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/duplicates-rising.md
      - alert: RepriseFailureQueueFilling
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="failure-queue-filling"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "Final errors are filling the failure queue of flow {{ $labels.flow }}"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/failure-queue-filling.md
      - alert: RepriseWebhookContractBreach
        expr: max by (job, source, owner) (reprise_alert_firing{alert="webhook-contract-breach"}) == 1
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.source }} sent a known event id with other content"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/webhook-contract-breach.md
      - alert: RepriseReconciliationStopped
        expr: max by (job, flow, owner) (reprise_alert_firing{alert="reconciliation-stopped"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "Flow {{ $labels.flow }} is not being reconciled"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/reconciliation-stopped.md

  # What reprise cannot say of itself. While these fire, the alerts above may be silent.
  - name: reprise-itself
    rules:
      - alert: RepriseFlowUnreadable
        expr: max by (job, flow) (reprise_flow_readable) == 0 or time() - max by (job, flow) (reprise_reading_timestamp_seconds) > 1800
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No replica can read flow {{ $labels.flow }}"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/flow-unreadable.md
      - alert: RepriseEventsUnreadable
        expr: max by (job) (reprise_events_readable) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No replica can read the stored webhooks"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/reconciliation-stopped.md
      - alert: RepriseAbsent
        expr: absent(reprise_events_readable)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No replica of reprise serve is scraped"
          runbook_url: https://github.com/reprise/reprise/blob/main/docs/runbooks/reconciliation-stopped.md
