#!/usr/bin/env bash
# Start SeaweedFS on loopback with throwaway keys and the bucket s3://bneat, run the given command, and stop it.
source "$(dirname "$0")/sandbox.sh"
weed=$(dirname "$0")/../.servers/bin/weed

random_word() { head -c 16 /dev/urandom | od -An -tx1 | tr -d ' \n'; }
AWS_ACCESS_KEY_ID=$(random_word) AWS_SECRET_ACCESS_KEY=$(random_word)
export AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_ENDPOINT_URL=http://127.0.0.1:8333 AWS_DEFAULT_REGION=us-east-1
export AWS_EC2_METADATA_DISABLED=true AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
unset AWS_PROFILE AWS_SESSION_TOKEN AWS_ENDPOINT_URL_S3 http_proxy HTTP_PROXY
cat >"$work/s3.json" <<END
{"identities": [{"name": "bneat", "actions": ["Admin", "Read", "List", "Write"],
  "credentials": [{"accessKey": "$AWS_ACCESS_KEY_ID", "secretKey": "$AWS_SECRET_ACCESS_KEY"}]}]}
END

"$weed" server -dir="$work" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.volumeSizeLimitMB=64 -volume.max=32 -s3 -s3.config="$work/s3.json" >"$work/weed.log" 2>&1 &
wait_for SeaweedFS bash -c ': </dev/tcp/127.0.0.1/8333'
make_bucket() { echo "s3.bucket.create -name bneat" | "$weed" shell -master=127.0.0.1:9333; }
wait_for "The bucket" make_bucket

"$@"
