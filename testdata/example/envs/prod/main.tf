provider "aws" {
  region = "eu-west-1"
}

module "legacy" {
  source = "../../modules/legacy"
}

module "platform" {
  source = "../../modules/platform"
  name   = "prod"
}
