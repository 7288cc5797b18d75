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
  version     = "3.5.1"
  constraints = "~> 3.5"
  hashes = [
    "h1:8rf0kp4Ypp9icOAl7vBwK67wgezbyC2JMIxPxjajym4=",
    "h1:BmkFysfe9BJOonnbkrju/kk3dRBPx/MFH+1zfaFlAGM=",
    "zh:883c4eac9f9750ae2c92606d1b394f269e62f4b7a5825cdb48e777ad48bc24de",
    "zh:8add1ec63de8e84778d51295360fc887d144c1c15c30702c9eaad4c0d2a1e739",
    "zh:d0234d0b6be8c7527c5c9b7b182b4cadd137ec969721e3c51406512b167a190e",
  ]
}
