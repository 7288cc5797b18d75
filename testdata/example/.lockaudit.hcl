# CI runs on Linux, and the team works on Macs.
platforms = ["linux_amd64", "darwin_arm64"]
