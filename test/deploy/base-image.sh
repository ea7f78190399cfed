#!/usr/bin/env bash
# Makes localhost/caproute-base, which stands in for node:24-bookworm-slim on a machine that reaches no registry.
# It needs root, debootstrap and podman. Its argument is a folder with Node 24 and npm, such as conda-forge's nodejs.
set -euo pipefail
node="${1:?give the folder that holds bin/node}"
root="$(mktemp -d)"
trap 'rm -rf --one-file-system "$root"' EXIT

debootstrap --variant=minbase bookworm "$root"
rm -r "$root"/var/cache/apt/* "$root"/var/lib/apt/lists/* "$root"/usr/share/{doc,info,locale,man}
cp -a "$node"/{bin,lib} "$root/usr/local"
# npm trusts the authorities that this machine does.
install -D /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
chroot "$root" useradd --uid 1000 --user-group --create-home node
chmod 755 "$root"
# conda-forge's Node would look for OpenSSL's settings in the folder that it was installed in.
tar -C "$root" -c . | podman import --quiet \
  --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
  --change 'ENV OPENSSL_CONF=/dev/null' \
  --change 'ENV npm_config_cafile=/etc/ssl/certs/ca-certificates.crt' - localhost/caproute-base
