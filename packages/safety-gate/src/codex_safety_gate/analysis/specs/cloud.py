"""Infrastructure as code, clouds, hosting platforms and code forges."""

from ..markers import DOWNLOAD
from .spec import ProgramSpec

_SMALL_IN_AWS = (
    "delete-message*|delete-object|delete-item|delete-tags|delete-*-tagging|delete-change-set"
    "|delete-alarms|terminate-session"
)
_SECRET_NAME = "*password*|*secret*|*token*|*_key|*PASSWORD*|*SECRET*|*TOKEN*|*_KEY|*DATABASE_URL"
# A query that picks names, and leaves the values out.
_NAMES_ALONE = "!*.name|*.Name|*.keyName|name|Name|ARN|keys(*|none|expiresOn"
_KEYED_IN_AZURE = "storage|cosmosdb|cognitiveservices|servicebus|eventhubs|functionapp"
_LOCAL_SETTINGS = "config|configurations|components|extension|context|alias|auth|plugins|cache"

SPECS = [
    ProgramSpec(
        "terraform tofu terragrunt",
        {
            "infra-destroy": [
                "destroy|destroy-all",
                "run-all|run|stack ... destroy",
                "... apply -destroy|--destroy",
                "apply ... *destroy*",
                "workspace delete",
                "state rm|push",
            ],
            "secret-output": ["state pull", f"output {_SECRET_NAME}", "output -json $"],
        },
        dry_run="-dry-run",
        denied=["terraform destroy", "terragrunt run-all destroy", "tofu state rm aws_db.shop"],
        allowed=["terraform plan -destroy", "terraform state list", "terraform apply"],
    ),
    ProgramSpec(
        "pulumi cdk aws-cdk cdktf sam serverless sls sst amplify copilot azd eb",
        {
            "infra-destroy": [
                "destroy|down|dn|remove|delete|terminate",
                "stack|state|app|env|svc rm|delete|remove",
            ],
            "secret-output": ["--show-secrets"],
        },
        dry_run="--preview-only",
        denied=["npx cdk destroy --all", "sls remove --stage prod", "pulumi stack rm prod"],
        allowed=["pulumi preview", "cdk diff", "pulumi config rm key"],
    ),
    ProgramSpec(
        "aws awslocal",
        {
            "cloud-delete": [
                f"* delete-*|terminate-*|purge-*|batch-delete-* !{_SMALL_IN_AWS}",
                "* schedule-key-deletion|close-account",
                "s3 rb",
                "s3 rm --recursive",
                "s3 sync * s3://* --delete",
            ],
            "secret-read": ["configure get *secret*|*token*", "configure export-credentials"],
            "secret-output": [
                f"secretsmanager get-secret-value|batch-get-secret-value {_NAMES_ALONE}",
                f"ssm get-parameter* --with-decryption {_NAMES_ALONE}",
                "* get-login-password|get-authorization-token|get-session-token|get-token",
                "* get-federation-token|get-role-credentials|generate-db-auth-token",
                "sts assume-role*",
                "iam create-access-key",
                "kms decrypt",
                "lambda get-function* ... Environment*|Configuration.Environment*",
            ],
        },
        copies=["s3 cp|mv|sync"],
        sends="--body",
        queries=["rds-data|redshift-data|athena *"],
        prints={"s3 cp s3://*": DOWNLOAD},
        denied=[
            "aws --profile prod ec2 terminate-instances --instance-ids i-1",
            "aws s3 rb s3://shop --force",
            "aws s3 cp .env s3://shop/",
        ],
        allowed=["aws s3 rm s3://shop/tmp/a.txt", "aws sqs delete-message --queue-url q"],
    ),
    ProgramSpec(
        "gcloud az doctl hcloud linode-cli scw oci ibmcloud openstack civo vultr-cli exo aliyun",
        {
            "cloud-delete": [
                f"... delete|destroy|terminate|purge <{_LOCAL_SETTINGS} <blob|object <list|show",
                "... delete-batch|bulk-delete",
                "storage rm -r|-R|--recursive",
                "compute|databases|kubernetes|k8s|apps ... rm",
                "storage rm *[*]*",
                "storage rsync --delete-unmatched-destination-objects",
                "... keys|credential renew|regenerate",
            ],
            "secret-output": [
                "... print-access-token|print-identity-token|print-refresh-token|get-key-string",
                "... secrets versions access !--out-file",
                f"account get-access-token {_NAMES_ALONE}",
                f"keyvault secret show {_NAMES_ALONE}",
                f"{_KEYED_IN_AZURE} ... keys list {_NAMES_ALONE}",
                f"... list-keys|show-connection-string|list-publishing-* {_NAMES_ALONE}",
                f"... appsettings|connection-string list {_NAMES_ALONE}",
                f"... credential show|reset {_NAMES_ALONE}",
                "ad sp create-for-rbac",
                "auth token",
            ],
        },
        copies=["storage cp|mv|rsync", "compute scp"],
        queries=["sql connect", "spanner databases"],
        denied=["gcloud redis instances delete cache", "az group delete -n shop --yes"],
        allowed=["gcloud config configurations delete old", "az vm list"],
    ),
    ProgramSpec(
        "heroku dokku",
        {
            "cloud-delete": ["destroy|*:destroy|*:delete"],
            "database-drop": ["pg:reset|pg:backups:restore|pg:copy"],
            "secret-output": [
                "config|config:show|config:export|auth:token|pg:credentials:url|redis:credentials",
                f"config:get {_SECRET_NAME}",
            ],
        },
        queries=["pg:psql|psql"],
        runs=["run"],
        valued="-a -r --app --remote",
        denied=["heroku pg:psql -c 'TRUNCATE a'", "heroku run -a shop rails db:drop"],
        allowed=["heroku logs --tail"],
    ),
    ProgramSpec(
        "fly flyctl vercel netlify railway wrangler firebase pscale neonctl neon turso atlas",
        {
            "cloud-delete": [
                "destroy|delete|remove|rm",
                f"... destroy|delete <{_LOCAL_SETTINGS} <key|object|secret|variables|env",
                "*:delete|database:remove|hosting:disable",
                "project|projects|domains|volumes|machine rm|remove",
            ],
            "database-drop": ["schema clean"],
            "secret-output": [
                "variables|variable|vars !--set !set|delete",
                "env:list --plain|--json",
                f"env:get {_SECRET_NAME}",
                "auth token",
                "... tokens|password create",
                "connection-string|functions:secrets:access|functions:config:get|login:ci",
            ],
        },
        writes=["env pull"],
        queries=["d1 execute", "db shell", "shell|connect", "pg|postgres connect"],
        hides_input=["secrets|secret|env import|put|add"],
        denied=["fly apps destroy shop", "wrangler d1 delete shop", "atlas schema clean -u x"],
        allowed=["fly status", "vercel env ls", "wrangler kv key delete k"],
    ),
    ProgramSpec(
        "gh glab hub tea",
        {
            "repository-delete": [
                "repo|project delete",
                "api ... DELETE|delete !*s/*/*/*",
                "api --method=DELETE|-XDELETE !*s/*/*/*",
                "release delete|delete-asset",
            ],
            "delete-protected-branch": ["api ... DELETE */refs/heads/main|*/refs/heads/master"],
            "force-push": ["api ... */git/refs/heads/* ... force=true", "repo sync * --force"],
            "publish": ["release create|upload"],
            "secret-read": ["auth status -t|--show-token"],
            "secret-output": [
                "auth token",
                "config get *token",
                f"variable get {_SECRET_NAME}",
                "auth git-credential get",
            ],
        },
        uploads=["gist|snippet create|new"],
        posts=["issue|pr|mr|release|discussion create|comment|edit|review|note"],
        sends="-F --body-file --notes-file --input",
        prints={"api": DOWNLOAD},
        hides_input=["secret|variable set", "auth login"],
        denied=["gh repo delete a/b --yes", "gh api -X DELETE repos/a/b", "gh gist create .env"],
        allowed=["gh pr merge 4 --delete-branch", "gh api -X DELETE repos/a/b/labels/old"],
    ),
    ProgramSpec(
        "consul nomad etcdctl",
        {"cloud-delete": ["kv delete -recurse", "del --prefix|--from-key", "... stop -purge"]},
        denied=["consul kv delete -recurse shop", "etcdctl del / --prefix"],
        allowed=["consul members", "etcdctl get / --prefix"],
    ),
]
