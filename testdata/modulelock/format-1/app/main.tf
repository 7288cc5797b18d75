terraform {
  backend "local" {}
}

terraform {
  required_providers {
    other = { source = "acme/null" }
  }
}

provider "other" {}

module "net" {
  source    = "acme/net/aws"
  version   = "~> 1.0"
  providers = { other.east = other }
}

module "store" {
  source = "git::https://git.example.com/acme/store.git//bucket?ref=v1.0.0"
}

module "dns" {
  source = "https://files.example.com/dns.tar.gz"
}
