# Read by .release/build, in a folder where it has put these files.
name: ibwizard
version: ${VERSION}
arch: ${ARCHITECTURE}
section: net
maintainer: The ibwizard authors
license: MIT
description: |-
  Set-up wizard and doctor for Mellanox/NVIDIA ConnectX cards
  Takes a card from just plugged in to a measured link, and says why a port is not working.
umask: 0o022
contents:
  - {src: ibwizard, dst: /usr/bin/ibwizard, file_info: {mode: 0o755}}
  - {src: out/ibwizard.1.gz, dst: /usr/share/man/man1/ibwizard.1.gz}
  - {src: out/ibwizard.zh_CN.1.gz, dst: /usr/share/man/zh_CN/man1/ibwizard.1.gz}
  - {src: out/ibwizard.bash, dst: /usr/share/bash-completion/completions/ibwizard}
  - {src: out/ibwizard.fish, dst: /usr/share/fish/vendor_completions.d/ibwizard.fish}
  - {src: out/ibwizard.zsh, dst: /usr/share/zsh/vendor-completions/_ibwizard, packager: deb}
  - {src: out/ibwizard.zsh, dst: /usr/share/zsh/site-functions/_ibwizard, packager: rpm}
  - {src: README.md, dst: /usr/share/doc/ibwizard/README.md}
  - {src: LICENSE, dst: /usr/share/doc/ibwizard/copyright, packager: deb}
  - {src: LICENSE, dst: /usr/share/licenses/ibwizard/LICENSE, packager: rpm, type: license}
