# Every key of format 1. Each later release must read this file as it is.
format_version = 1

platforms      = ["linux_amd64", "darwin_arm64"]
engine         = "terraform"
engine_version = "1.9.8"
exclude        = ["sandbox/**", "**/scratch"]

root "legacy/**" {
  engine_version = "1.5.7"
}

root "legacy/moved" {
  engine    = "tofu"
  platforms = ["linux_arm64"]
}
