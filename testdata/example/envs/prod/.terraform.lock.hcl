# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/aws" {
  version     = "4.67.0"
  constraints = ">= 4.0.0, ~> 4.0, < 6.0.0"
  hashes = [
    "h1:MjiIZ/rKCsZkyF+X4rczXb2WhoVuFELk37rgYzKMpVg=",
    "h1:e8V6OSSbC2Rq7DFN4gLPMqFRyKEBXr/nob9Jkp8v4r4=",
    "zh:2547b3453c9a2a3a911d6889783b35fd4e88cd106c5a44d386d60be6f9b302a4",
    "zh:b40cdedcd608c764d070daa407c3d3727c25f76c421b60e92e99959372db1ed8",
    "zh:decd39278e24a0e51c0ef4da537e319841e614dc43164aff0b5fecfa15b8301f",
  ]
}
