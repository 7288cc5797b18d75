terraform {
  backend "local" {}
}

module "label" {
  source = "acme/label/null"
}
