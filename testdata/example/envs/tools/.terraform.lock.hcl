# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/aws" {
  version     = "5.31.0"
  constraints = "~> 5.0"
  hashes = [
    "h1:xz0we79UMgTdst/Muw+IhKbeDDrGV3tLerTNBSLHvTc=",
    "zh:1a90930eb99575db362f569ef8b424e561b2bd145c352f2250131260a6ae1ab6",
    "zh:b7c7774560139f65f4688fef48281ec78252552debd2a2d465139764a9f59c58",
    "zh:dd8f1fc70f64690827e80424e65a906eb795ddc04ea64afffcc8733bde2d6186",
  ]
}
