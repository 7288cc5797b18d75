provider "aws" {
  region = "eu-west-1"
}

module "dns" {
  source = "../../modules/dns"
  domain = "staging.example.com"
}

module "platform" {
  source = "../../modules/platform"
  name   = "staging"
}
