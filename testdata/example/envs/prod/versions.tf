terraform {
  required_version = ">= 1.5"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 4.0, < 6.0"
    }
  }

  backend "s3" {
    bucket = "example-state"
    key    = "prod.tfstate"
    region = "eu-west-1"
  }
}
