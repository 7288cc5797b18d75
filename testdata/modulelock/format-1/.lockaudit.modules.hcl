# Written by "lockaudit lock-modules". Terraform and OpenTofu do not read this file:
# it lets lockaudit detect that a module has changed, and does not prevent that.

format_version = 1

module "git::https://git.example.com/acme/store.git//bucket?ref=v1.0.0" "" {
  engine = "terraform"
  commit = "4c4d8da6ef2f8347a34d8f111aba62168515a942"
  hash   = "m1:8ldaCGasD50WtVPBWP5rVZp+5PcAGt/L3gKrV54O1bA="
  files  = 1
  dir    = "bucket"
  folder "bucket" {
    provider "hashicorp/google" {
      version = ">= 6"
      at      = "main.tf:3"
    }
  }
}

module "https://files.example.com/dns.tar.gz" "" {
  engine = "terraform"
  hash   = "m1:9DoegE6iyti8USlkaJmwugi63ya+qyzKfqn34aR7asI="
  files  = 1
  folder "." {
    configures_provider = true
    provider "hashicorp/google-beta" {
      at = "main.tf:3"
    }
  }
}

module "registry.opentofu.org/acme/label/null" "" {
  engine  = "tofu"
  version = "0.1.0"
  hash    = "m1:vuUPLb9WiHjwWK3TPAPLOhbCHgYAC2ccxQGz3gGuOrs="
  files   = 1
  folder "." {
    provider "hashicorp/random" {
      version = "~> 3.5"
      at      = "main.tf:3"
    }
  }
}

module "registry.terraform.io/acme/label/null" "~> 0.1" {
  engine  = "terraform"
  version = "0.1.0"
  hash    = "m1:vuUPLb9WiHjwWK3TPAPLOhbCHgYAC2ccxQGz3gGuOrs="
  files   = 1
  folder "." {
    provider "hashicorp/random" {
      version = "~> 3.5"
      at      = "main.tf:3"
    }
  }
}

module "registry.terraform.io/acme/net/aws" "~> 1.0" {
  engine             = "terraform"
  version            = "1.4.0"
  hash               = "m1:mY72lMz0UZWkXQYZhmNd+xed7fKntoC5fsRWLnARMFo="
  configuration_hash = "m1:XOCbsIzTW4rd2NWieUzB+Wh/r87RpKqUhlAot7XhdIk="
  files              = 3
  folder "." {
    expects_providers = ["other.east"]
    provider_names = {
      null  = "hashicorp/null"
      other = "acme/null"
    }
    required_version {
      version = ">= 1.5"
      at      = "main.tf:8"
    }
    provider "hashicorp/null" {
      version = "~> 3.1"
      at      = "main.tf:3"
    }
    provider "acme/null" {
      at = "main.tf:4"
    }
    call "keys" {
      source = "./keys"
      at     = "main.tf:11"
    }
    call "label" {
      source  = "acme/label/null"
      version = "~> 0.1"
      at      = "main.tf:15"
    }
  }
  folder "keys" {
    since_minor = 5
    provider "hashicorp/tls" {
      implied = true
      at      = "main.tf:1"
    }
  }
}
