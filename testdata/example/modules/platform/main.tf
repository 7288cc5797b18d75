variable "name" {
  type = string
}

module "eks" {
  source = "../eks"
  name   = var.name
}
