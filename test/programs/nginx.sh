#!/bin/bash
# nginx, given the module by configuration alone, serves a large file to curl across a reload.
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/common.sh"

readonly FILE_BYTES=$((8 * 1024 * 1024 + 17))

need_program nginx
need_program curl

write_nginx_configuration() {
    local kind

    cat <<END
daemon off;
pid nginx.pid;
error_log error.log notice;
events {}
http {
    access_log off;
$(for kind in client_body proxy fastcgi uwsgi scgi; do echo "    ${kind}_temp_path temporary;"; done)
    server {
        listen 127.0.0.1:$port ssl;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_ciphers ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-ECDSA-CAMELLIA128-SHA256:CHACHA20;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        root site;
    }
}
END
}

# fetch CURL_OPTION...
fetch() {
    as stock curl --disable --silent --show-error --fail --max-time 120 --noproxy '*' \
        --cacert cert.pem "$@" "https://127.0.0.1:$port/file"
}

workers_started() {
    (($(grep -c 'start worker process [0-9]' error.log) >= $1))
}

# The first download's reader waits for the reload, so the old worker is in the middle of it then.
hold_until_reloaded() {
    dd bs=1 count=1 status=none
    : >started
    await grep -q 'gracefully shutting down' error.log
    cat
}

serve_across_reload() {
    local download

    rm -f started
    : >error.log
    port=$(free_port)
    write_nginx_configuration >nginx.conf
    become ours nginx -p "$folder" -e error.log -c nginx.conf &
    server=$!
    await workers_started 1 || { cat error.log && return 1; }

    fetch "$@" | hold_until_reloaded >before &
    download=$!
    await test -e started && kill -HUP "$server"
    wait "$download" && await workers_started 2 && fetch "$@" >after || return 1
    cmp site/file before && cmp site/file after &&
        witnessed $((2 * FILE_BYTES)) &&
        (($(awk '$3 > 1000 { print $1 }' witness.log | sort -u | wc -l) == 2))
}

# serve CIPHER CURL_OPTION...
serve() {
    watch_cipher "$1" || return 0
    check "nginx with ${*:2}" serve_across_reload "${@:2}"
    stop_server
}

# Started by root, nginx reads the site as another user.
mkdir site
make_file site/file $FILE_BYTES
chmod a+rX . site site/file
make_certificate -newkey ec -pkeyopt ec_paramgen_curve:P-256

serve AES-256-GCM --tlsv1.3 --tls13-ciphers TLS_AES_256_GCM_SHA384
serve AES-128-GCM --tls-max 1.2 --ciphers ECDHE-ECDSA-AES128-GCM-SHA256
serve ChaCha20-Poly1305 --tlsv1.3 --tls13-ciphers TLS_CHACHA20_POLY1305_SHA256
serve ChaCha20-Poly1305 --tls-max 1.2 --ciphers ECDHE-ECDSA-CHACHA20-POLY1305
serve CAMELLIA-128-CBC --tls-max 1.2 --ciphers ECDHE-ECDSA-CAMELLIA128-SHA256
finish
