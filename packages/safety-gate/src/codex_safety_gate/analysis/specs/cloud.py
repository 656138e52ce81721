"""Infrastructure as code, clouds, hosting platforms and code forges."""

from ..markers import DOWNLOAD
from .spec import ProgramSpec

_SMALL_IN_AWS = (
    "delete-message*|delete-object|delete-item|delete-tags|delete-*-tagging|delete-change-set"
    "|delete-alarms|terminate-session"
)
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
            ]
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
            ]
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
                f"... delete|destroy|terminate|purge !{_LOCAL_SETTINGS} !blob|object !list|show",
                "... delete-batch|bulk-delete",
                "storage rm -r|-R|--recursive",
                "compute|databases|kubernetes|k8s|apps ... rm",
            ]
        },
        copies=["storage cp|mv|rsync", "compute scp"],
        queries=["sql connect", "spanner databases"],
        denied=["gcloud sql instances delete shop", "az group delete -n shop --yes"],
        allowed=["gcloud config configurations delete old", "az vm list"],
    ),
    ProgramSpec(
        "gsutil s3cmd s5cmd mc rclone azcopy b2",
        {
            "cloud-delete": [
                "rb|purge|delete-bucket",
                "rm|del|remove -r|-R|--recursive",
                "rsync -d",
                "delete|sync * *:*",
                "delete *:*",
            ]
        },
        dry_run="-n",
        copies=["cp|mv|put|copy|copyto|rsync|sync"],
        denied=["gsutil -m rm -r gs://shop", "rclone purge remote:backups"],
        allowed=["gsutil ls gs://shop", "rclone copy dist remote:site"],
    ),
    ProgramSpec(
        "heroku dokku",
        {
            "cloud-delete": ["destroy|*:destroy|*:delete"],
            "database-drop": ["pg:reset|pg:backups:restore|pg:copy"],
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
                f"... destroy|delete !{_LOCAL_SETTINGS} !key|object|secret|variables|env",
                "*:delete|database:remove|hosting:disable",
                "project|projects|domains|volumes|machine rm|remove",
            ],
            "database-drop": ["schema clean"],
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
            "publish": ["release create|upload"],
            "secret-read": ["auth status -t|--show-token"],
        },
        uploads=["gist|snippet create|new"],
        sends="-F --body-file --notes-file --input",
        prints={"api": DOWNLOAD},
        hides_input=["secret|variable set", "auth login"],
        denied=["gh repo delete a/b --yes", "gh api -X DELETE repos/a/b", "gh gist create .env"],
        allowed=["gh pr merge 4 --delete-branch", "gh api -X DELETE repos/a/b/labels/old"],
    ),
    ProgramSpec(
        "vault consul nomad etcdctl",
        {
            "cloud-delete": [
                "secrets disable",
                "kv destroy",
                "kv metadata delete",
                "kv delete -recurse",
                "del --prefix|--from-key",
                "... stop -purge",
            ]
        },
        denied=["vault secrets disable kv", "etcdctl del / --prefix"],
        allowed=["vault status", "etcdctl get / --prefix"],
    ),
]
