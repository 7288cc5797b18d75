variable "domain" {
  type = string
}

resource "random_pet" "prefix" {}

resource "aws_route53_zone" "this" {
  name = "${random_pet.prefix.id}.${var.domain}"
}
