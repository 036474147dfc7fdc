# What every recipe may use.
questions:
  account:
    title: Which Stripe account does the application charge on?
    help: The account's id (acct_…). A key that leads to another account or mode is refused.
    example: acct_…
    pattern: ^acct_\w+$
    wanted: an id that starts with acct_
  change:
    title: May reprise finish and replay through the application?
    help: >-
      Only when you run reconcile or replay, and only what is proven safe. It needs the files that the end of the
      configuration lists. With no, those settings are written as comments.
    options: ["no", "yes"]
config: |
  {{- define "stripe" -}}
  type: stripe
      # A restricted key that can only read is enough.
      api_key: ${STRIPE_API_KEY}
      {{- with baseURL}}
      base_url: {{yaml .}}
      {{- end}}
      {{ask "account" "account"}}
      mode: {{if variableHolds "STRIPE_API_KEY" "_test_"}}test{{else}}live{{end}}
  {{- end -}}
