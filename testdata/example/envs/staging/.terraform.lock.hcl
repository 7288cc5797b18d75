# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "registry.terraform.io/hashicorp/aws" {
  version     = "5.31.0"
  constraints = ">= 4.0.0, ~> 5.0, >= 5.7.0"
  hashes = [
    "h1:JCntbkbEVkkv0CSC217bX7W1oSgof7TNinjrHrfDg5s=",
    "h1:xz0we79UMgTdst/Muw+IhKbeDDrGV3tLerTNBSLHvTc=",
    "zh:1a90930eb99575db362f569ef8b424e561b2bd145c352f2250131260a6ae1ab6",
    "zh:b7c7774560139f65f4688fef48281ec78252552debd2a2d465139764a9f59c58",
    "zh:dd8f1fc70f64690827e80424e65a906eb795ddc04ea64afffcc8733bde2d6186",
  ]
}

provider "registry.terraform.io/hashicorp/random" {
  version     = "3.6.0"
  constraints = "~> 3.5, >= 3.6.0"
  hashes = [
    "h1:WwvffDf2ujKi5YhJ17cU4f8C+gyIpF9siu30Fv/A1+8=",
    "h1:dm8NGFzNeGk+2ryrb2ZJDqcKX7G9OO1cvOl29wFZXkg=",
    "zh:16ba5a18c232bf1d8da4983abdc8d2aefe07eef3ab0705bde9e2c48244fd299c",
    "zh:669889fce2b5b9d44777fe1baab1663b99ea9a551e3af68bf152dd60437b2271",
    "zh:dfa60b175c584adccbfd521ea5e3812be8ec391ffef869cff39653fe7158b81f",
  ]
}
