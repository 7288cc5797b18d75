# The rule and ignore blocks of format 1. Each later release must read this file as it is.
rule "module-unlocked" { severity = "error" }

ignore "stale-selection" {
  paths   = ["legacy/billing", "modules/*/old.tf"]
  reason  = "Frozen until the migration"
  expires = "2027-06-30"
}
